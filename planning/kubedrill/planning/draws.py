"""All that a scenario, a seed and a recipe decide; or that an incident's record has kept of it."""

import hashlib
import random
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

import yaml

from kubedrill.apps.application import Application, Unfit
from kubedrill.apps.names import Names
from kubedrill.apps.shop import Shop, draw_shop
from kubedrill.formats import catalogue, limits, withholding
from kubedrill.formats.catalogue import AnyScenario
from kubedrill.formats.documents import Json, Strict, parse_json, parse_yaml, suggestion, validate
from kubedrill.formats.errors import BadInput
from kubedrill.formats.expert import ExpertScenario, built_in_experts
from kubedrill.formats.plan import Plan, Recipe
from kubedrill.formats.platform import DNS_CONFIG
from kubedrill.formats.scenario import Scenario, built_in
from kubedrill.planning import scope
from kubedrill.planning.baseline import baseline_of, folded
from kubedrill.planning.decoys import draw_decoys
from kubedrill.planning.editor import Editor
from kubedrill.planning.expert import expert_plan
from kubedrill.planning.faults import draw_fault, draw_several
from kubedrill.planning.schedule import draw_schedule

# Of the incidents whose scenario allows it. Each comes to a third of a balanced set.
_LATENT_SHARE = 0.8
_SEVERAL_SHARE = 0.62
_SHOP = Shop()


class Replay(Strict):
    """The part of a record that it takes to play it again."""

    scenario: str
    family: str
    seed: int
    plan: Plan


@dataclass(frozen=True)
class Draw:
    """A plan with its scenario and seed: an incident that has not been played yet."""

    scenario: str
    family: str
    seed: int
    plan: Plan
    spec: Json  # Of an Incident or a Drill that asks for it.

    @property
    def label(self) -> str:
        return f"{self.scenario}, seed {self.seed}"

    @cached_property
    def id(self) -> str:
        identity = f"{version('kubedrill')} {self.seed} {self.scenario} {withholding.identity(self.plan)}"
        return hashlib.sha256(identity.encode()).hexdigest()[:12]


def draw(scenario: AnyScenario, seed: int, recipe: Recipe, application: Application = _SHOP) -> Draw:
    """Raises Unfit if the scenario finds nothing to break, and the application allows for that."""
    if isinstance(scenario, ExpertScenario):
        recipe = recipe.model_copy(update={"difficulty": "expert"})
    rng = random.Random(f"{scenario.name}/{seed}/{recipe.difficulty}")
    try:
        plan = _any_plan(scenario, rng, recipe, application)
    except BadInput as error:
        if isinstance(error, Unfit) and not application.fits_every_scenario:
            raise
        raise BadInput(f"scenario {scenario.name} cannot be played: {error}") from error
    if plan.app:  # The operator could not draw it again, since it has not got the application's folder.
        return replayed(Replay(scenario=scenario.name, family=scenario.family, seed=seed, plan=plan))
    definition = scenario.model_dump(exclude={"in_own_app"}, exclude_defaults=True)
    spec = {
        "definition": yaml.safe_dump(definition, sort_keys=False),
        "seed": seed,
        "difficulty": recipe.difficulty,
        "window": recipe.window,
        "fixedNames": recipe.fixed_names,
        "clusterDecoys": recipe.cluster_decoys,
        "catalogue": recipe.catalogue,
    }
    return Draw(scenario.name, scenario.family, seed, plan, spec)


def requested(spec: Json, *, cluster_decoys: bool) -> Draw:
    """What the spec of an Incident or a Drill asks for. `cluster_decoys` holds where it does not say."""
    if "replay" in spec:
        return replayed(validate(Replay, parse_json(spec["replay"].encode(), "spec.replay"), "spec.replay"))
    recipe = Recipe(
        difficulty=spec["difficulty"],
        window=spec["window"],
        fixed_names=spec["fixedNames"],
        cluster_decoys=spec.get("clusterDecoys", cluster_decoys),
        catalogue=catalogue.resolve(spec.get("catalogue")),
    )
    known = {
        *built_in(),
        *built_in_experts(),
        *(one.name for one in catalogue.scenarios_of(recipe.catalogue)),
    }
    if "definition" in spec:
        scenario = catalogue.parsed(parse_yaml(spec["definition"], "spec.definition"), "spec.definition")
    elif (name := spec["scenario"]) in known:  # A resource may not name a file of the operator's.
        scenario = catalogue.find_any(name, recipe.catalogue)
    else:
        raise BadInput(f"unknown scenario {name!r}.{suggestion(name, built_in())}")
    return draw(scenario, spec["seed"], recipe)


def replayed(replay: Replay) -> Draw:
    if not replay.plan.baseline:
        raise BadInput("its plan does not hold the shop that it was played on, so it cannot be replayed")
    if (app := replay.plan.app) and app.withheld:
        raise BadInput(
            f"it is stored without the values of its Secrets: give --app, the folder of {app.name}"
        )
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
    instance = draw_shop(names, rng, [], noisy=False)
    return plan.model_copy(
        update={"baseline": baseline_of(Editor(instance, rng)), "traffic": instance.traffic}
    )


def _any_plan(scenario: AnyScenario, rng: random.Random, recipe: Recipe, application: Application) -> Plan:
    if recipe.difficulty == "expert" and application.kind != _SHOP.kind:
        raise BadInput("the expert level has a shop of its own, so leave out --app")
    if isinstance(scenario, ExpertScenario):
        return expert_plan(scenario, rng, recipe)
    if recipe.difficulty == "expert":
        raise BadInput("it is not an expert scenario. `kubedrill scenarios` lists those too.")
    return _plan(scenario, rng, recipe, application)


def _plan(scenario: Scenario, rng: random.Random, recipe: Recipe, application: Application) -> Plan:
    hard, scenario = recipe.difficulty == "hard", scenario.as_played_in(application.kind)
    count = rng.choice([2, 2, 3]) if hard and scenario.hurts and rng.random() < _SEVERAL_SHARE else 1
    latent = recipe.difficulty != "easy" and scenario.latent and rng.random() < _LATENT_SHARE
    instance = application.instantiate(rng, recipe, whole=count > 1)
    sound, pool = Editor(instance, rng), catalogue.scenarios_of(recipe.catalogue)
    baseline = baseline_of(sound)

    faults = draw_several(scenario, sound, count, pool) if count > 1 else [draw_fault(scenario, sound)]
    first, known = faults[0], {other.name: other for other in pool}
    # CoreDNS reloads its settings whenever the kubelet delivers them, which may be before any trigger.
    latent = latent and bool(first.triggers) and first.root.change.entity != DNS_CONFIG
    decoys = draw_decoys(
        faults, [scenario, *(known[f.scenario.name] for f in faults[1:])], sound, recipe, latent=latent
    )
    roots = [first.root.model_copy(update={"latent": latent}), *(fault.root for fault in faults[1:])]
    return Plan(
        namespace=instance.names.namespace,
        draws=first.draws,
        summary=" ".join(fault.scenario.summary for fault in faults),
        repair=" ".join(fault.scenario.repair for fault in faults),
        roots=roots,
        triggers=first.triggers,
        settle=first.settle,
        deadlines=first.scenario.deadlines,
        # The shop's database has a claim.
        needs=sorted({"volumes", *(need for fault in faults for need in fault.scenario.all_needs)}),
        recipe=recipe,
        decoys=decoys.all(),
        schedule=draw_schedule(rng, recipe, roots, len(first.triggers), decoys),
        traffic=instance.traffic,
        baseline=folded([*baseline, *first.setup, *decoys.setup], rng),
        app=instance.stored,
    )
