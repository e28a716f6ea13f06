"""All that a scenario, a seed and a recipe decide; or that an incident's record has kept of it."""

import hashlib
import random
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

import yaml

from kubedrill.formats import limits
from kubedrill.formats.documents import Json, Strict
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Change, Plan, Recipe
from kubedrill.formats.scenario import Scenario, catalogue
from kubedrill.operator.planning import scope
from kubedrill.operator.planning.application import Application, Unfit
from kubedrill.operator.planning.decoys import draw_decoys
from kubedrill.operator.planning.desk import Desk, key_of
from kubedrill.operator.planning.faults import draw_fault, draw_several
from kubedrill.operator.planning.names import Names
from kubedrill.operator.planning.own.folder import TeamApp
from kubedrill.operator.planning.schedule import draw_schedule
from kubedrill.operator.planning.shop import description, draw_shop

# Of the incidents whose scenario allows it. Each comes to a third of a balanced set.
_LATENT_SHARE = 0.8
_SEVERAL_SHARE = 0.62
_OPTION_SHARE = 0.35


class Replay(Strict):
    """The part of a record that it takes to play it again."""

    scenario: str
    family: str
    seed: int
    plan: Plan


@dataclass(frozen=True)
class Draw:
    scenario: str
    family: str
    seed: int
    plan: Plan
    spec: Json  # Of an Incident that asks for it.

    @cached_property
    def id(self) -> str:
        identity = f"{version('kubedrill')} {self.seed} {self.scenario} {self.plan.model_dump_json()}"
        return hashlib.sha256(identity.encode()).hexdigest()[:12]


def draw(scenario: Scenario, seed: int, recipe: Recipe, app: TeamApp | None = None) -> Draw:
    """Raises Unfit if the scenario finds nothing to break in a team's application."""
    try:
        plan = _plan(scenario, random.Random(f"{scenario.name}/{seed}/{recipe.difficulty}"), recipe, app)
    except BadInput as error:
        if app and isinstance(error, Unfit):
            raise
        raise BadInput(f"scenario {scenario.name} cannot be played: {error}") from error
    if app:  # The operator has not got its folder.
        return replayed(Replay(scenario=scenario.name, family=scenario.family, seed=seed, plan=plan))
    spec = {
        "definition": yaml.safe_dump(scenario.model_dump(exclude_defaults=True), sort_keys=False),
        "seed": seed,
        "difficulty": recipe.difficulty,
        "window": recipe.window,
        "fixedNames": recipe.fixed_names,
        "clusterDecoys": recipe.cluster_decoys,
    }
    return Draw(scenario.name, scenario.family, seed, plan, spec)


def replayed(replay: Replay) -> Draw:
    if not replay.plan.baseline:
        raise BadInput("its plan does not hold the shop that it was played on, so it cannot be replayed")
    scope.require_own(replay.plan)
    spec = {"replay": replay.model_dump_json(), "seed": replay.seed}
    limits.require_size(f"the plan for {replay.scenario}", len(str(spec["replay"])), limits.PLAN_BYTES)
    return Draw(replay.scenario, replay.family, replay.seed, replay.plan, spec)


def with_shop(plan: Plan) -> Plan:
    """A plan that holds no shop was played on one with fixed names and no optional part."""
    if plan.baseline:
        return plan
    names = Names(rng := random.Random(plan.namespace), fixed=True)
    names.namespace = plan.namespace
    application = draw_shop(names, rng, [], noisy=False)
    return plan.model_copy(
        update={"baseline": _open(application, names, rng)[1], "traffic": application.traffic}
    )


def _open(application: Application, names: Names, rng: random.Random) -> tuple[Desk, list[Change]]:
    desk = Desk(application, names, rng)
    return desk, [desk.write(None, item) for item in application.objects]


def _shop(rng: random.Random, recipe: Recipe, *, whole: bool) -> tuple[Application, Names]:
    hard = recipe.difficulty == "hard"
    options = [name for name in description().optional() if whole or rng.random() < _OPTION_SHARE]
    names = Names(rng, fixed=recipe.fixed_names, standbys=hard)
    return draw_shop(names, rng, options, noisy=hard), names


def _plan(scenario: Scenario, rng: random.Random, recipe: Recipe, app: TeamApp | None) -> Plan:
    hard = recipe.difficulty == "hard"
    count = rng.choice([2, 2, 3]) if hard and scenario.hurts and rng.random() < _SEVERAL_SHARE else 1
    latent = recipe.difficulty != "easy" and scenario.latent and rng.random() < _LATENT_SHARE
    application, names = app.drawn(rng) if app else _shop(rng, recipe, whole=count > 1)
    sound, baseline = _open(application, names, rng)

    faults = draw_several(scenario, sound, count) if count > 1 else [draw_fault(scenario, sound)]
    first, known = faults[0], {other.name: other for other in catalogue()}
    decoys = draw_decoys(
        faults, [scenario, *(known[f.scenario.name] for f in faults[1:])], sound, recipe, latent=latent
    )
    roots = [first.root.model_copy(update={"latent": latent}), *(fault.root for fault in faults[1:])]
    return Plan(
        namespace=names.namespace,
        draws=first.draws,
        summary=" ".join(fault.scenario.summary for fault in faults),
        repair=" ".join(fault.scenario.repair for fault in faults),
        roots=roots,
        triggers=first.triggers,
        settle=first.settle,
        deadlines=first.scenario.deadlines,
        # The shop's database has a claim.
        needs=sorted({"volumes", *(need for fault in faults for need in fault.scenario.needs)}),
        recipe=recipe,
        decoys=decoys.all(),
        schedule=draw_schedule(rng, recipe, roots, len(first.triggers), decoys),
        traffic=application.traffic,
        baseline=_folded([*baseline, *first.setup, *decoys.setup], rng),
        app=application.own,
    )


def _folded(changes: list[Change], rng: random.Random) -> list[Change]:
    """Each object once, as it ends up. Workloads come last, and no order tells a spare from its original."""
    final = {key_of(change): change.model_copy(update={"before": None}) for change in changes}
    namespace, *rest = (change for change in final.values() if change.after)
    running = [change for change in rest if change.leaves_replicas]
    still = [change for change in rest if not change.leaves_replicas]
    rng.shuffle(still)
    # An account that is not the cluster's administrator can bind only a Role that exists.
    return [namespace, *sorted(still, key=lambda change: change.entity.kind == "RoleBinding"), *running]
