"""Expert scenarios and shifts, as plans. No cluster is involved."""

import json
import re
from collections import Counter

import jsonpatch
import pytest
import yaml

from kubedrill.apps.profile import profile_of
from kubedrill.formats import catalogue
from kubedrill.formats.errors import BadInput
from kubedrill.formats.expert import built_in_experts, expert_catalogue
from kubedrill.formats.plan import Recipe
from kubedrill.formats.progress import Reporter
from kubedrill.formats.shift import load_stages
from kubedrill.formats.snapshot import MACHINERY_WORDS
from kubedrill.operator.experiment import compile_experiment
from kubedrill.operator.fairness import checks_for, plan_for
from kubedrill.planning import scope
from kubedrill.planning.draws import draw, requested
from kubedrill.planning.expert import UNDO, without_roots
from kubedrill.planning.selection import Selection, select
from kubedrill.planning.shift import draw_shift
from tests.support import CHECKOUT

FAMILIES = {"harmful-repair", "lasting-damage", "masked", "nothing-changed", "overload", "silent", "control"}


@pytest.fixture(scope="module")
def drawn():
    return {
        one.scenario: one
        for one in select(Selection(seed=1, difficulty="expert"), Reporter(), cluster_decoys=False)
    }


def test_each_family_has_two_mechanisms_or_more(drawn):
    assert list(drawn) == list(built_in_experts())
    families = Counter(one.family for one in drawn.values())
    assert set(families) == FAMILIES
    assert min(families.values()) >= 2
    assert {name for name, one in drawn.items() if one.plan.is_control} == {
        name for name, one in drawn.items() if one.family == "control"
    }
    assert sum(not one.plan.is_control for one in drawn.values()) >= 14


def test_the_operator_draws_the_same_plan_which_stays_in_its_namespace(drawn):
    for one in drawn.values():
        assert requested(one.spec, cluster_decoys=True).id == one.id
        scope.require_own(one.plan)


def test_nothing_that_is_shown_names_the_scenario_or_holds_a_script(drawn):
    for name, one in drawn.items():
        shown = json.dumps(one.plan.versions()) + profile_of(one.plan).handbook.read_text()
        words = [*MACHINERY_WORDS, *(name.replace("-", space) for space in "-_ ")]
        assert [word for word in words if word in shown.lower()] == []
        for job in (item for item in one.plan.versions() if item["kind"] == "Job"):
            (container,) = job["spec"]["template"]["spec"]["containers"]
            assert re.fullmatch(r"[a-z-]+( \w+)?", " ".join(container["args"]))


def test_every_change_says_how_to_undo_it_and_a_latent_root_does_not(drawn):
    for plan in (one.plan for one in drawn.values()):
        latent = [root.change for root in plan.roots if root.latent]
        changes = [change for part in plan.changes_by_role().values() for change in part]
        assert len({change.entity for change in changes}) == len(changes)
        assert len(plan.decoys) >= 5
        for change in changes:
            undo = change.after["metadata"].get("annotations", {}).get(UNDO)
            if change in latent:
                assert not undo
                assert change.after in [one.after for one in plan.baseline]
            elif change.before:
                undone = jsonpatch.apply_patch(change.after, json.loads(undo))
                assert undone | {"metadata": None} == change.before | {"metadata": None}
            else:
                assert undo == "delete"


def test_no_reference_repair_is_told_a_name(drawn):
    for one in expert_catalogue():
        plan = drawn[one.name].plan
        assert plan.expert.responses.reference.startswith(one.responses.reference)
        assert plan.namespace not in plan.expert.responses.reference
        assert not [
            root for root in plan.roots if f"/{root.change.entity.name}" in plan.expert.responses.reference
        ]


def test_healthy_specs_vary(drawn):
    containers = [
        change.after["spec"]["template"]["spec"]["containers"][0]
        for change in drawn["poison-message"].plan.baseline
        if change.entity.kind == "Deployment"
    ]
    assert len({json.dumps(one["resources"]) for one in containers}) > len(containers) * 2 / 3


def test_a_replay_lacks_the_roots_and_nothing_else(drawn):
    masked, latent = drawn["policy-hides-role"].plan, drawn["labels-run-out"].plan
    places = [
        Counter(one for burst in p.schedule for one in burst.changes)
        for p in (masked, without_roots(masked, {1}))
    ]
    assert set(places[0] - places[1]) == {("fault", n) for n in range(len(masked.roots)) if n != 1}
    assert "alerted" not in {burst.stage for burst in without_roots(masked, ()).schedule}
    differing = [
        b.after for a, b in zip(latent.baseline, without_roots(latent, ()).baseline, strict=True) if a != b
    ]
    assert differing == [latent.roots[0].change.before]


def test_most_have_a_quiet_fault_too_which_nothing_else_touches_or_loads():
    plans = [draw(catalogue.find_any("poison-message", "v1"), seed, Recipe()).plan for seed in range(12)]
    with_one = [plan for plan in plans if plan.roots[-1].quiet]
    assert 6 < len(with_one) < 12
    assert {plan.roots[-1].change.entity.kind for plan in with_one} == {"ConfigMap", "Deployment", "Job"}
    for plan in with_one:
        assert [burst.changes for burst in plan.schedule if burst.stage == "earlier"] == [[("fault", 1)]]
        assert not {decoy.change.entity for decoy in plan.decoys} & set(plan.settled())


def test_only_the_reference_repair_meets_a_quiet_fault():
    plan = draw(catalogue.find_any("poison-message", "v1"), 1, Recipe()).plan
    assert [root.quiet for root in plan_for("reference-repair", plan).roots] == [False, True]
    for check in set(checks_for(plan)) - {"reference-repair"}:
        made = [step["name"] for step in compile_experiment(plan_for(check, plan))["method"]]
        assert [name for name in made if name.startswith("fault")] == [f"fault {plan.roots[0].change.entity}"]


def test_naming_an_expert_scenario_chooses_the_level():
    assert draw(catalogue.find_any(" Poison-Message ", "v1"), 1, Recipe()).plan.recipe.difficulty == "expert"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "quota-exhaustion", "--difficulty", "expert"], "not an expert scenario"),
        (["run", "poison-mesage"], "Did you mean poison-message?"),
        (
            ["generate", "poison-message", "--app", CHECKOUT / "examples/notes", "--dry-run"],
            "leave out --app",
        ),
        (["export", "poison-message"], "no rollback would cure it"),
        (["stress", "--check", "--agent", "do-nothing"], "give one of --check and --agent"),
        (["stress", "--agent", "do-nothing", "--agent", "rollback-all"], "a shift is for one --agent"),
        (["stress", "--agent", "triage"], "rollback-all or do-nothing"),
        (["on-call", "start", "--out", "x", "--shift", "--count", 2], "--stages decides a shift"),
    ],
)
def test_a_wrong_call_is_refused(invoke, arguments, message):
    assert message in " ".join(invoke(*arguments, expect=2).err.split())


def test_a_seed_fixes_a_shift():
    stages = load_stages(None)
    first, again, other = (draw_shift(stages, seed) for seed in (1, 1, 2))
    order = [[fault.mechanism.scenario.name for fault in one.faults] for one in (first, other)]
    assert first == again
    assert order[0] != order[1]
    assert sorted(order[0]) == sorted(stages.scenarios)
    assert (
        first.stages.starts[-1] <= 27 * 60
    )  # With the shop's start and the last look at its books, under 30 minutes.
    scope.require_own(first.draw.plan)
    for fault in first.faults:
        near = [one for one in first.faults if one is not fault and abs(one.at - fault.at) < 120]
        assert not any(fault.mechanism.touched & one.mechanism.touched for one in near)


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ({"faults": 2, "scenarios": ["poison-message"]}, "has too few scenarios"),
        ({"faults": 1, "scenarios": ["broken-rollout"]}, "only expert scenarios"),
        ({"faults": 3, "gap": 30}, "do not fit in 60 s"),
        ({"faults": 0, "adds": ["fog"]}, "missing-telemetry"),
    ],
)
def test_stages_that_cannot_be_played_are_refused(tmp_path, stage, message):
    stages = {
        "version": 1,
        "budget": {"customers": 9, "seconds": 60},
        "stages": [{"name": "a", "seconds": 60} | stage],
    }
    (file := tmp_path / "stages.yaml").write_text(yaml.safe_dump(stages))
    with pytest.raises(BadInput, match=message):
        draw_shift(load_stages(file), 1)
