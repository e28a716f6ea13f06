"""The plan of an expert scenario: its faults among live changes, and the same plan without some of them."""

import json
import random
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

import jsonpatch

from kubedrill.apps.retail import Retail
from kubedrill.formats.documents import Json, Strict, load, validate
from kubedrill.formats.expert import ExpertScenario, quiet_faults
from kubedrill.formats.paths import shipped
from kubedrill.formats.plan import Burst, Change, ChangeRole, Decoy, ExpertPlan, Plan, Recipe, Root, Stage
from kubedrill.formats.scenario import Draws, Edit, Settle
from kubedrill.planning.baseline import baseline_of, folded
from kubedrill.planning.editor import CHANGE_CAUSE, Editor, key_of, merge
from kubedrill.planning.faults import spelled
from kubedrill.planning.schedule import OPENING

UNDO = "deploy.internal/undo"
# When each decoy is made. Those at the fault are of the roots' kinds, if there are such.
_DECOY_STAGES: tuple[Stage, ...] = ("fault", "fault", "healthy", "healthy", "alerted")
_QUIET_SHARE = 0.75
_TRIES = 40


class _LiveChange(Strict):
    draw: Draws = {}
    edits: list[Edit]


class _DecoyFile(Strict):
    changes: list[_LiveChange]


@cache
def _live_changes(file: str) -> list[_LiveChange]:
    return load(_DecoyFile, shipped("manifests") / file).changes


@dataclass(frozen=True)
class DrawnMechanism:
    scenario: ExpertScenario  # With its values filled in.
    draws: Json
    roots: list[Root]
    triggers: list[Change]
    withheld: tuple[
        Change, ...
    ] = ()  # The restarts that would load a quiet fault. Only its proof makes them.

    @property
    def touched(self) -> set[str]:
        return {*(key_of(root.change) for root in self.roots), *map(key_of, (*self.triggers, *self.withheld))}

    @property
    def details(self) -> ExpertPlan:
        drawn = self.scenario
        return ExpertPlan(waves=drawn.waves, together=drawn.together, responses=drawn.responses)


def expert_plan(scenario: ExpertScenario, rng: random.Random, recipe: Recipe) -> Plan:
    sound = Editor(instance := Retail().instantiate(rng, recipe), rng)
    baseline, drawn = baseline_of(sound), draw_mechanism(scenario, editor := sound.fork())
    kinds = [root.change.entity.kind for root in drawn.roots]
    if drawn.roots and rng.random() < _QUIET_SHARE:
        drawn = _with_quiet_fault(drawn, editor)
    touched, groups = drawn.touched, []
    for place in range(len(_DECOY_STAGES)):
        kind = kinds[place % len(kinds)] if kinds and _DECOY_STAGES[place] == "fault" else None
        groups.append(draw_live_change(editor, touched, kind))
        touched |= set(map(key_of, groups[-1]))
    return Plan(
        namespace=instance.names.namespace,
        draws=drawn.draws,
        summary=drawn.scenario.summary,
        repair=drawn.scenario.repair,
        roots=drawn.roots,
        triggers=drawn.triggers,
        settle=[Settle(action="restart", deployment=change.entity.name) for change in drawn.withheld],
        deadlines=drawn.scenario.deadlines,
        needs=sorted({"volumes", *scenario.needs}),
        recipe=recipe,
        decoys=[Decoy(change=change, lookalike=False) for group in groups for change in group],
        schedule=_schedule(rng, recipe, drawn, groups),
        traffic=instance.traffic,
        baseline=folded([*baseline, *(root.change for root in drawn.roots if root.latent)], rng),
        expert=drawn.details,
    )


def draw_mechanism(scenario: ExpertScenario, editor: Editor) -> DrawnMechanism:
    draws, filled = editor.filled(
        scenario.draw, scenario.model_dump(exclude={"draw", "responses"}, by_alias=True)
    )
    drawn = validate(
        ExpertScenario, filled | {"responses": scenario.responses}, "with its values filled in, it"
    )
    roots = []
    for index, fault in enumerate(drawn.faults):
        change = editor.edit(fault, f"faults.{index}")
        roots.append(
            Root(
                change=change if fault.latent else _with_undo(change),
                evidence=[spelled(piece, editor) for piece in fault.evidence],
                latent=fault.latent,
                summary=drawn.summary,
            )
        )
    triggers = [
        _with_undo(editor.edit(edit, f"triggers.{index}")) for index, edit in enumerate(drawn.triggers)
    ]
    return DrawnMechanism(drawn, draws, roots, triggers)


def _with_quiet_fault(drawn: DrawnMechanism, editor: Editor) -> DrawnMechanism:
    """It is made before the window, so that a snapshot shows its harm even if the other stops every order."""
    for candidate in editor.rng.sample(quiet_faults(), len(quiet_faults())):
        quiet = draw_mechanism(candidate, trial := editor.fork())
        if not quiet.touched & drawn.touched:
            editor.names = trial.names
            first, second = drawn.scenario, quiet.scenario
            both = {
                "summary": f"{first.summary} {second.summary}",
                "repair": f"{first.repair} {second.repair}",
                "responses": first.responses.model_copy(
                    update={"reference": f"{first.responses.reference}\n{second.responses.reference}"}
                ),
            }
            roots = [root.model_copy(update={"latent": False, "quiet": True}) for root in quiet.roots]
            return replace(
                drawn,
                scenario=first.model_copy(update=both),
                roots=[*drawn.roots, *roots],
                withheld=(*quiet.triggers,),
            )
    return drawn


def draw_live_change(editor: Editor, touched: Collection[str], kind: str | None = None) -> list[Change]:
    """One decoy, to objects that nothing else changes. It begins with one of that kind, if any can."""
    for attempt in range(2 * _TRIES):
        entry, trial = editor.rng.choice(_live_changes(editor.instance.decoys)), editor.fork()
        _, filled = trial.filled(entry.draw, entry.model_dump(exclude={"draw"}))
        edits = validate(_LiveChange, filled, "a decoy").edits
        keys = [trial.key(edit.object) for edit in edits]
        fits = not kind or attempt >= _TRIES or keys[0].startswith(f"{kind}/")
        if fits and not any(key in touched for key in keys):
            editor.names = trial.names
            return [_with_undo(editor.edit(edit, "a decoy")) for edit in edits]
    return []


def without_roots(plan: Plan, kept: Collection[int]) -> Plan:
    """All else happens as before. No page is waited for, so what came after it comes after the triggers."""
    sound = {root.change.entity: root.change.before for n, root in enumerate(plan.roots) if n not in kept}
    baseline = [one.model_copy(update={"after": sound.get(one.entity) or one.after}) for one in plan.baseline]
    schedule = [
        Burst(
            stage="exposure" if burst.stage == "alerted" else burst.stage,
            at=burst.at + OPENING * (burst.stage == "alerted"),
            changes=[(role, index) for role, index in burst.changes if role != "fault" or index in kept],
        )
        for burst in plan.schedule
    ]
    return plan.model_copy(update={"baseline": baseline, "schedule": schedule})


def _with_undo(change: Change) -> Change:
    """A responder must be able to see what an object was, as the history of a repository would show it."""
    if not change.after:
        return change
    undo = "delete"
    if change.before:
        unexplained = {"metadata": {"annotations": {CHANGE_CAUSE: None}}}
        steps = jsonpatch.make_patch(merge(change.after, unexplained), merge(change.before, unexplained))
        undo = json.dumps(sorted(steps.patch, key=lambda step: step["path"]))
    return change.model_copy(
        update={"after": merge(change.after, {"metadata": {"annotations": {UNDO: undo}}})}
    )


def _schedule(
    rng: random.Random, recipe: Recipe, drawn: DrawnMechanism, groups: list[list[Change]]
) -> list[Burst]:
    own: list[tuple[ChangeRole, int]] = [
        ("fault", n) for n, root in enumerate(drawn.roots) if not (root.latent or root.quiet)
    ]
    own += [("trigger", index) for index in range(len(drawn.triggers))]
    at_fault, bursts, start = [own], [], 0
    half = recipe.window / 2 - OPENING
    for stage, group in zip(_DECOY_STAGES, groups, strict=True):
        places: list[tuple[ChangeRole, int]] = [("decoy", start + index) for index in range(len(group))]
        start += len(group)
        if stage == "fault":
            at_fault.append(places)
        else:
            at = rng.uniform(0, half) if stage == "healthy" else rng.random()
            bursts.append(Burst(stage=stage, at=round(at, 1), changes=places))
    rng.shuffle(at_fault)
    quiet: list[tuple[ChangeRole, int]] = [("fault", n) for n, root in enumerate(drawn.roots) if root.quiet]
    bursts.append(Burst(stage="earlier", at=0, changes=quiet))
    bursts.append(Burst(stage="healthy", at=round(half + rng.uniform(0, 2), 1), changes=[]))
    bursts.append(Burst(stage="fault", at=0, changes=[place for places in at_fault for place in places]))
    return sorted(bursts, key=lambda burst: burst.at)
