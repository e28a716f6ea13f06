"""Whoever answers the page: a person, a runbook or an agent."""

from dataclasses import dataclass, field
from typing import Protocol

from kubedrill.agent.attempt import NoAnswer
from kubedrill.formats.drill import Step
from kubedrill.formats.run import Settings
from kubedrill.operator.drill.holding import Held
from kubedrill.operator.journal import FolderJournal


@dataclass(frozen=True)
class Response:
    answer: bytes | NoAnswer
    diagnosed_at: float | None = None
    hints: int = 0
    steps: list[Step] = field(default_factory=list)
    recovered_after: int | None = None


class Responder(Protocol):
    @property
    def settings(self) -> Settings: ...

    def respond(self, held: Held, journal: FolderJournal) -> Response: ...
