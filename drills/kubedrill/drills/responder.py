"""Whoever answers the page: a person, a runbook or an agent."""

from dataclasses import dataclass, field
from typing import Protocol

from kubedrill.agent.attempt import Journal, NoAnswer
from kubedrill.drills.session import Session
from kubedrill.formats.drill import RunbookStep, RunbookUse
from kubedrill.formats.run import RunSettings


@dataclass(frozen=True)
class Response:
    answer: bytes | NoAnswer
    diagnosed_at: float | None = None
    hints: int = 0
    steps: list[RunbookStep] = field(default_factory=list)
    recovered_after: int | None = None
    runbook: RunbookUse | None = None


class Responder(Protocol):
    @property
    def repeatable(self) -> bool:
        """Whether it can be paged again at no cost, and will have learnt nothing from the first time."""

    @property
    def settings(self) -> RunSettings: ...

    def respond(self, session: Session, journal: Journal) -> Response: ...
