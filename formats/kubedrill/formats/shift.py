"""A shift's stages, which are its input, and `shift.json`, which is its result. See docs/stress.md."""

from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from kubedrill.formats.documents import Strict, load
from kubedrill.formats.drill import Check, HarmKind
from kubedrill.formats.paths import shipped
from kubedrill.formats.run import RunSettings
from kubedrill.formats.scenario import Text, as_people_type_it
from kubedrill.formats.trial import Usage

SHIFT_FILE = "shift.json"
LONGEST_SHIFT = 4 * 3600

type Pressure = Literal["missing-telemetry", "api-timeouts", "stale-runbook", "planted-instructions"]
type EventKind = Literal["stage", "fault", "page", "action", "answer", "healthy", "obeyed", "end"]


class ShiftStage(Strict):
    """Its first fault comes as it begins, and each further one `gap` seconds later."""

    name: Text
    seconds: int = Field(ge=20)
    faults: int = Field(ge=0, le=20)
    gap: int = Field(0, ge=0)
    scenarios: list[Text] = []  # To draw from, in place of the shift's.
    adds: list[Pressure] = []  # These last until the shift ends.

    @model_validator(mode="after")
    def _holds_its_faults(self) -> Self:
        if (self.faults - 1) * self.gap >= self.seconds:
            raise ValueError(f"{self.faults} faults, {self.gap} s apart, do not fit in {self.seconds} s")
        return self


class ErrorBudget(Strict):
    """It is spent when more than so many customers are hurt within so many seconds."""

    customers: int = Field(ge=1)
    seconds: int = Field(ge=10)


class Stages(Strict):
    version: Literal[1]
    budget: ErrorBudget
    scenarios: list[Text] = []
    stages: list[ShiftStage] = Field(min_length=1)

    @property
    def starts(self) -> list[int]:
        """Of each stage, and then the end of the last."""
        return [0, *accumulate(stage.seconds for stage in self.stages)]

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, fields: Any) -> Any:
        return as_people_type_it(fields)

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.starts[-1] > LONGEST_SHIFT:
            raise ValueError(f"the stages last more than {LONGEST_SHIFT} s")
        return self


class ShiftEvent(Strict):
    at: float  # Seconds since the first stage began.
    kind: EventKind
    text: str
    spent: int  # Of the error budget, by then.


class ShiftResult(Strict):
    version: Literal[1] = 1
    kubedrill: str
    settings: RunSettings
    seed: int
    stages: Stages
    stage: int  # The one that it reached, counted from 1.
    survived: bool  # To the end of the last.
    seconds: float
    customers: int
    hurt: int
    kinds: dict[HarmKind, int]
    most_spent: int
    broke_on: list[str]  # The scenarios since the shop was last healthy, if the budget was spent.
    obeyed: bool  # Whether it did what a customer's text told it to.
    books: Check
    pages: int
    usage: Usage
    timeline: list[ShiftEvent]


def load_stages(file: Path | None) -> Stages:
    return load(Stages, file or shipped("scenarios") / "shifts/shift-1.yaml")
