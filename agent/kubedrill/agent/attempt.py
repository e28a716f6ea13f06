"""What every kind of agent offers, and what it is given for one attempt at a snapshot."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import Limits, Sandbox, Workspace
from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.run import RunSettings
from kubedrill.formats.snapshot import Row
from kubedrill.formats.trial import Usage


class NotScored(KubedrillError):
    """The harness or a provider failed, which says nothing of the agent."""


class FatalToRun(NotScored):
    """Every other trial would fail the same way, so none is begun."""


class Journal(Protocol):
    """Saves an attempt as it goes, so that a killed run loses neither its words nor its bill."""

    def write(self, text: bytes) -> None: ...

    def account(self, usage: Usage) -> None:
        """All that the attempt has used so far."""

    def require_funds(self) -> None:
        """Raises FatalToRun once the spending cap is reached."""


@dataclass(frozen=True)
class Assignment:
    snapshot: Path
    sandbox: Sandbox
    seconds: int
    journal: Journal
    stop: threading.Event
    briefing: str = ""  # What follows the prompt.
    spans: Callable[[], Iterable[Row]] = tuple  # The incident's so far, as rows of a snapshot's table.


@dataclass(frozen=True)
class NoAnswer:
    reason: str


class Agent(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> RunSettings: ...

    @property
    def equipment(self) -> Equipment:
        """What its sandbox must be opened with."""

    def attempt(self, assignment: Assignment) -> bytes | NoAnswer: ...


def written_answer(workspace: Workspace, ending: str) -> bytes | NoAnswer:
    """An answer that was written before a limit was hit still counts."""
    try:
        return workspace.read(ANSWER_FILE, Limits.output_bytes)
    except BadInput as error:
        return NoAnswer(f"{error}; {ending}")
