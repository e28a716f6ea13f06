"""A scenario's fault with its target and values drawn, and further ones that are independent of it."""

import json
from contextlib import suppress
from dataclasses import dataclass

from kubedrill.formats.documents import Json, validate
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Change, Root
from kubedrill.formats.scenario import Deadlines, Evidence, Scenario, Settle, catalogue
from kubedrill.operator.capture.recorder import CLUSTER_WIDE
from kubedrill.operator.planning.application import Unfit
from kubedrill.operator.planning.desk import Desk, key_of

# What `hurts` says of a fault that fails no request.
ROLLOUTS = "rollouts"
# A fault in one of these stands in the way of any new pod.
_GATES = ("ResourceQuota", "LimitRange", "Namespace", *CLUSTER_WIDE)
_TRIES = 12


@dataclass(frozen=True)
class Fault:
    desk: Desk  # As it is after this fault and its triggers.
    scenario: Scenario  # With its values filled in.
    draws: Json
    setup: list[Change]
    root: Root
    triggers: list[Change]
    settle: list[Settle]

    @property
    def lane(self) -> str | None:
        hurts = self.scenario.hurts
        return hurts if hurts in (None, ROLLOUTS) else self.desk.application.lanes.get(self.desk.names[hurts])

    @property
    def touched(self) -> set[str]:
        """The objects that it changes, or that its undo does."""
        settled = {step.object or f"Deployment/{step.deployment}" for step in self.settle}
        return {*map(key_of, (*self.setup, self.root.change, *self.triggers)), *settled}

    def hinders(self, workload: Json) -> bool:
        """Whether a new pod of that workload would meet this fault."""
        entity = self.root.change.entity
        return entity.kind in _GATES or json.dumps(entity.name) in json.dumps(workload["spec"])


def draw_fault(scenario: Scenario, base: Desk) -> Fault:
    """`base` stays as it is."""
    desk, own = base.fork(), base.application.own
    if own and scenario.only_in:
        raise Unfit("it is written for the shop")
    pieces = [piece for piece in scenario.fault.evidence if not (own and piece.only_in)]
    scenario = scenario.model_copy(update={"fault": scenario.fault.model_copy(update={"evidence": pieces})})
    draws, filled = desk.filled(scenario.draw, scenario.model_dump(exclude={"draw"}))
    drawn = validate(Scenario, filled, "with its values filled in, it")
    setup = [desk.edit(edit, f"setup.{index}") for index, edit in enumerate(drawn.setup)]
    evidence = [_spelled(piece, desk) for piece in drawn.fault.evidence]
    root = Root(change=desk.edit(drawn.fault, "fault"), evidence=evidence, summary=drawn.summary)
    triggers = [desk.edit(edit, f"triggers.{index}") for index, edit in enumerate(drawn.triggers)]
    settle = [_aimed(step, desk, f"settle.{index}") for index, step in enumerate(drawn.settle)]
    return Fault(desk, drawn, draws, setup, root, triggers, settle)


def draw_several(scenario: Scenario, base: Desk, count: int) -> list[Fault]:
    """Up to so many, each in a lane of its own, so that none hides another. The first is the scenario's."""
    for _ in range(_TRIES):
        if (first := draw_fault(scenario, base)).lane:
            break
    faults = [first]
    candidates = [other for other in catalogue() if _can_join(other) and other.name != scenario.name]
    for other in base.rng.sample(candidates * 4, len(candidates) * 4) if first.lane else ():
        if len(faults) == count:
            break
        with suppress(BadInput):  # It may aim at what an earlier one has deleted.
            fault = draw_fault(other, faults[-1].desk)
            if all(_independent(fault, earlier) for earlier in faults):
                faults.append(fault)
    return faults


def _can_join(scenario: Scenario) -> bool:
    """The proof makes a further fault a second time, so it must need nothing but its one change.

    A stuck rollout would be a root that its page names.
    """
    alone = not (scenario.setup or scenario.triggers or scenario.settle)
    return alone and scenario.hurts not in (None, ROLLOUTS) and scenario.deadlines == Deadlines()


def _independent(fault: Fault, earlier: Fault) -> bool:
    changed = fault.root.change.after
    return (
        fault.lane not in (None, earlier.lane)
        and fault.scenario.name != earlier.scenario.name
        and not fault.touched & earlier.touched
        and not (
            changed and changed["kind"] in ("Deployment", "Job", "StatefulSet") and earlier.hinders(changed)
        )
    )


def _spelled(evidence: Evidence, desk: Desk) -> Evidence:
    evidence = evidence.model_copy(update={"only_in": None})
    if not evidence.about:
        return evidence
    names_object = evidence.source in ("objects", "events")
    about = desk.key(evidence.about) if names_object else desk.names[evidence.about]
    return evidence.model_copy(update={"about": about})


def _aimed(step: Settle, desk: Desk, where: str) -> Settle:
    key = desk.key(step.object or f"Deployment/{step.deployment}")
    name = desk.existing(key, where)["metadata"]["name"]
    return step.model_copy(update={"object": key} if step.object else {"deployment": name})
