"""What came of generating, evaluating or drilling."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.results import Results
from kubedrill.formats.trial import Trial

type Ending = Literal["certified", "refused", "skipped", "scored", "answered", "failed"]


@dataclass(frozen=True)
class Outcome:
    """How one incident, trial or drill ended."""

    scenario: str
    seed: int | None
    status: Ending
    message: str
    folder: Path | None = None
    trial: Trial | None = None

    @property
    def label(self) -> str:
        return self.scenario + ("" if self.seed is None else f", seed {self.seed}")


@dataclass(frozen=True)
class Completed:
    """What succeeded is saved in `folder`, whatever else failed."""

    folder: Path
    outcomes: list[Outcome]
    results: Results | None = None  # Of all the trials in the folder, if this work was to make trials.
    failure: str | None = None  # What the command would say before it exits with 1.

    def raise_for_failure(self) -> None:
        if self.failure:
            raise KubedrillError(self.failure)
