"""The file of an expert scenario, which breaks the expert shop. See docs/expert.md."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from kubedrill.formats.application import Journey
from kubedrill.formats.documents import Strict, load
from kubedrill.formats.paths import shipped
from kubedrill.formats.scenario import Deadlines, Draws, Edit, Fault, Name, Need, Text, as_people_type_it


class Wave(Strict):
    """More users, for a while. Those who are not `customers`, such as bots, are not in the ledger."""

    journey: Journey
    count: int = Field(1, ge=1, le=5000)
    per_second: float = Field(1, ge=0.01, le=50)
    customers: bool = True
    recurs: bool = False  # It comes again while a repair is graded.


class ExpertFault(Fault):
    latent: bool = False  # The shop is deployed with it, so nothing is seen to change.


class Responses(Strict):
    """Bash scripts, run as a responder. They are not filled in, so they must find their values themselves."""

    reference: str
    tempting: Text


class ExpertScenario(Strict):
    """One with no faults is a control."""

    version: Literal[1]
    difficulty: Literal["expert"]
    name: Name
    family: Text
    description: str = ""
    summary: Text
    needs: list[Need] = []
    draw: Draws = {}
    faults: list[ExpertFault] = Field([], max_length=3)
    together: bool = False  # None of the faults does harm without the others.
    triggers: list[Edit] = []
    waves: list[Wave] = Field([], max_length=10)
    repair: Text
    responses: Responses
    deadlines: Deadlines = Deadlines()

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, fields: Any) -> Any:
        fields = as_people_type_it(fields)
        return fields | {"difficulty": "expert"} if is_expert(fields) else fields

    @model_validator(mode="after")
    def _can_page(self) -> Self:
        if self.together and len(self.faults) < 2:
            raise ValueError("together needs two faults or more")
        if all(fault.latent for fault in self.faults) and not (self.triggers or self.waves):
            raise ValueError("nothing would happen: give a fault that is not latent, triggers or waves")
        if any(fault.latent and fault.patch is None for fault in self.faults):
            raise ValueError("a latent fault is a patch")
        return self


def is_expert(document: object) -> bool:
    return isinstance(document, dict) and str(document.get("difficulty")).strip().lower() == "expert"


def built_in_experts() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("scenarios") / "expert").glob("*.yaml"))}


@cache
def quiet_faults() -> list[ExpertScenario]:
    """These page nobody, so each is only ever played beside another scenario."""
    return [
        load(ExpertScenario, path) for path in sorted((shipped("scenarios") / "expert/quiet").glob("*.yaml"))
    ]


@cache
def expert_catalogue() -> list[ExpertScenario]:
    return [load(ExpertScenario, path) for path in built_in_experts().values()]
