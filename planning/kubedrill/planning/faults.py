"""A scenario's fault with its target and values drawn, and further ones that are independent of it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from kubedrill.apps.application import Unfit
from kubedrill.formats.documents import Json, validate
from kubedrill.formats.entity import CLUSTER_WIDE, Entity
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Change, Root
from kubedrill.formats.platform import PLATFORM
from kubedrill.formats.scenario import LONGEST_DEADLINE, Deadlines, Evidence, Scenario, Settle, SideEdit
from kubedrill.planning.additions import add_parts
from kubedrill.planning.editor import Editor, key_of

# What `hurts` says of a fault that fails no request.
ROLLOUTS = "rollouts"
# A fault in one of these stands in the way of any new pod.
_GATES = ("ResourceQuota", "LimitRange", "Namespace", *CLUSTER_WIDE)
_TRIES = 12
_USUAL_START = 5  # Seconds. The scenarios' deadlines allow for pods that start as fast as the shop's.
_LEAST_TIME_TO_PAGE = 20


@dataclass(frozen=True)
class DrawnFault:
    editor: Editor  # As it is after this fault and its triggers.
    scenario: Scenario  # With its values filled in.
    draws: Json
    setup: list[Change]
    root: Root
    triggers: list[Change]
    settle: list[Settle]

    @property
    def lane(self) -> str | None:
        hurts = self.scenario.hurts
        if _interrupted(self.editor, [self.root.change, *self.triggers]):
            return None
        return (
            hurts if hurts in (None, ROLLOUTS) else self.editor.instance.lanes.get(self.editor.names[hurts])
        )

    @property
    def touched(self) -> set[str]:
        """The objects that it changes, or that its undo does."""
        settled = {step.object or self.editor.key(f"Deployment/{step.deployment}") for step in self.settle}
        return {*map(key_of, (*self.setup, self.root.change, *self.triggers)), *settled}

    def hinders(self, workload: Json) -> bool:
        """Whether a new pod of that workload would meet this fault."""
        entity = self.root.change.entity
        return entity.kind in _GATES or json.dumps(entity.name) in json.dumps(workload["spec"])


def draw_fault(scenario: Scenario, base: Editor) -> DrawnFault:
    """`base` stays as it is."""
    editor, fitting = base.fork(), (None, base.application.kind)
    if scenario.only_in not in fitting:
        raise Unfit(f"it is written for the {scenario.only_in}")
    scenario = scenario.as_played_in(base.application.kind)
    pieces = [piece for piece in scenario.fault.evidence if piece.only_in in fitting]
    scenario = scenario.model_copy(update={"fault": scenario.fault.model_copy(update={"evidence": pieces})})
    fields = scenario.model_dump(exclude={"draw", "in_own_app"})
    added = add_parts(scenario, editor)
    draws, filled = editor.filled(scenario.draw, fields, scenario.in_own_app.wants)
    drawn = _adapted(validate(Scenario, filled, "with its values filled in, it"), editor)
    setup = [*added, *_made(drawn.setup, editor, "setup", setup=True)]
    evidence = [spelled(piece, editor) for piece in drawn.fault.evidence]
    root = Root(change=editor.edit(drawn.fault, "fault"), evidence=evidence, summary=drawn.summary)
    triggers = _made(drawn.triggers, editor, "triggers")
    settle = [_aimed(step, editor, f"settle.{index}") for index, step in enumerate(drawn.settle)]
    settled = {step.deployment for step in settle}
    for name in sorted(_interrupted(editor, [root.change, *triggers]) - settled):
        # The undo of a Deployment's own change replaces its pods. A StatefulSet waits for the broken one.
        if key_of(root.change) != f"Deployment/{name}":
            settle.append(Settle(action="replace-pods", deployment=name))
    return DrawnFault(editor, drawn, draws, setup, root, triggers, settle)


def draw_several(scenario: Scenario, base: Editor, count: int, pool: list[Scenario]) -> list[DrawnFault]:
    """Up to so many, each in a lane of its own, so that none hides another. The first is the scenario's."""
    for _ in range(_TRIES):
        if (first := draw_fault(scenario, base)).lane:
            break
    faults = [first]
    candidates = [other for other in pool if _can_join(other) and other.name != scenario.name]
    for other in base.rng.sample(candidates * 4, len(candidates) * 4) if first.lane else ():
        if len(faults) == count:
            break
        with suppress(BadInput):  # It may aim at what an earlier one has deleted.
            fault = draw_fault(other, faults[-1].editor)
            if all(_independent(fault, earlier) for earlier in faults):
                faults.append(fault)
    return faults


def _can_join(scenario: Scenario) -> bool:
    """The proof makes a further fault a second time, so it must need nothing but its one change.

    A stuck rollout would be a root that its page names.
    """
    alone = not (scenario.adds or scenario.setup or scenario.triggers or scenario.settle)
    return alone and scenario.hurts not in (None, ROLLOUTS) and scenario.deadlines == Deadlines()


def _independent(fault: DrawnFault, earlier: DrawnFault) -> bool:
    changed = fault.root.change.after
    return (
        fault.lane not in (None, earlier.lane)
        and not (fault.setup or fault.triggers or fault.settle)
        and fault.scenario.name != earlier.scenario.name
        and not fault.touched & earlier.touched
        and not (
            changed and changed["kind"] in ("Deployment", "Job", "StatefulSet") and earlier.hinders(changed)
        )
    )


def _made(edits: list[SideEdit], editor: Editor, where: str, *, setup: bool = False) -> list[Change]:
    return [
        editor.edit(edit, f"{where}.{index}", setup=setup) for index, edit in enumerate(edits) if edit.when
    ]


def _interrupted(editor: Editor, changes: list[Change]) -> set[str]:
    """The workloads that these leave without a pod until a new one is ready."""
    return {
        change.entity.name
        for change in changes
        if change.entity.kind in ("Deployment", "StatefulSet")
        and change.entity.name in editor.instance.replaced_in_place
        and change.leaves_replicas
    }


def _adapted(drawn: Scenario, editor: Editor) -> Scenario:
    """Its sentences call a StatefulSet that, and its deadlines allow for pods that are slow to start."""

    def corrected(found: re.Match[str]) -> str:
        stateful = (
            f"StatefulSet/{found[1]}" in editor.objects and f"Deployment/{found[1]}" not in editor.objects
        )
        return f"StatefulSet {found[1]}" if stateful else found[0]

    fields: Json = {
        name: re.sub(r"Deployment ([a-z0-9-]+)", corrected, getattr(drawn, name))
        for name in ("summary", "repair")
    }
    if (start := editor.instance.start_seconds) > _USUAL_START:
        longer = {
            "alert": max(drawn.deadlines.alert, start + _LEAST_TIME_TO_PAGE),
            "recovery": drawn.deadlines.recovery + start - _USUAL_START,
        }
        fields["deadlines"] = Deadlines(**{name: min(one, LONGEST_DEADLINE) for name, one in longer.items()})
    return drawn.model_copy(update=fields)


def spelled(evidence: Evidence, editor: Editor) -> Evidence:
    evidence = evidence.model_copy(update={"only_in": None})
    if not evidence.about:
        return evidence
    names_object = evidence.source in ("objects", "events")
    about = editor.key(evidence.about) if names_object else editor.names[evidence.about]
    about = evidence.about if evidence.source == "stores" else about  # A store's file has its role's name.
    return evidence.model_copy(update={"about": about})


def _aimed(step: Settle, editor: Editor, where: str) -> Settle:
    key = editor.key(step.object or f"Deployment/{step.deployment}")
    target = Entity.of(editor.existing(key, where))
    if target in PLATFORM and step.action not in ("patch", "restart"):
        raise BadInput(f"{where}.action: {key} is the platform's, so it is only patched or restarted")
    name = target.name
    return step.model_copy(update={"object": key} if step.object else {"deployment": name})
