"""A suite: a named list of plans that never changes, in `scenarios/suites/NAME.yaml`. See docs/suites.md."""

import hashlib
from functools import cache

from pydantic import Field

from kubedrill.formats.documents import Strict, load, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.paths import shipped
from kubedrill.formats.plan import Difficulty, Plan


class SuitePlan(Strict):
    scenario: str
    difficulty: Difficulty
    seed: int
    digest: str = Field(pattern="^[0-9a-f]{16}$")


class Suite(Strict):
    name: str
    catalogue: str
    plans: list[SuitePlan] = Field(min_length=1)

    @property
    def digests(self) -> set[str]:
        return {plan.digest for plan in self.plans}


def plan_digest(plan: Plan) -> str:
    """Unlike an incident's id, it is the same in every release."""
    return hashlib.sha256(plan.model_dump_json().encode()).hexdigest()[:16]


@cache
def suites() -> dict[str, Suite]:
    found = (load(Suite, path) for path in sorted((shipped("scenarios") / "suites").glob("*.yaml")))
    return {suite.name: suite for suite in found}


def find_suite(name: str) -> Suite:
    if (wanted := name.strip().lower()) not in (known := suites()):
        raise BadInput(
            f"unknown suite {name!r}.{suggestion(wanted, known)} This release has {', '.join(known)}."
        )
    return known[wanted]
