"""The plans of a suite are the same in every release."""

import hashlib
from collections import Counter

import pytest

from kubedrill.formats import catalogue
from kubedrill.formats.progress import Reporter
from kubedrill.formats.suite import find_suite, plan_digest, suites
from kubedrill.planning.draws import requested
from kubedrill.planning.selection import Selection, select

# Of each suite's digests. If a test here fails, undo the change, or ship it as a suite of another name.
RELEASED = {"core-1": "0f4fd607ea3f2a53", "expert-1": "41a2aeb3954aa7c2", "smoke-1": "d8f871000260005f"}


@pytest.fixture(scope="module")
def drawn():
    return {name: select(Selection(suite=name), Reporter(), cluster_decoys=True) for name in suites()}


def test_no_plan_of_a_suite_ever_changes(drawn):
    assert set(drawn) == set(RELEASED)
    for name, draws in drawn.items():
        digests = [plan_digest(one.plan) for one in draws]
        assert digests == [one.digest for one in find_suite(name).plans]
        assert hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16] == RELEASED[name]


def test_the_operator_draws_the_same_plans_whatever_its_own_default(drawn):
    assert [requested(one.spec, cluster_decoys=False).plan for one in drawn["smoke-1"]] == [
        one.plan for one in drawn["smoke-1"]
    ]


def test_core_is_balanced_and_holds_smoke(drawn):
    families = {one.family for one in catalogue.scenarios_of("v1")}
    assert Counter((one.family, one.plan.recipe.difficulty) for one in drawn["core-1"]) == {
        (family, difficulty): 3 for family in families for difficulty in ("normal", "hard")
    }
    assert len({one.plan.namespace for one in drawn["core-1"]}) == 60
    assert len({one.family for one in drawn["smoke-1"]}) == len(drawn["smoke-1"]) == 8
    assert find_suite(" Smoke-1 ").digests < find_suite("core-1").digests


@pytest.mark.parametrize("command", ["run", "generate"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--suite", "core1"], "Did you mean core-1?"),
        (["--suite", ""], "This release has core-1, expert-1, smoke-1"),
        (["--suite", "smoke-1", "broken-rollout"], "leave out scenarios"),
        (["--suite", "smoke-1", "--seed", 0], "leave out --seed"),
        (["--suite", "smoke-1", "--difficulty", "normal"], "leave out --difficulty"),
        (["--suite", "smoke-1", "--window", "2m"], "leave out --window"),
        (["--suite", "smoke-1", "--fixed-names"], "leave out --fixed-names"),
        (["--suite", "smoke-1", "--context", "mine"], "--allow-cluster-wide"),
    ],
)
def test_nothing_may_alter_a_suite(invoke, tmp_path, command, options, message):
    assert message in invoke(command, *options, "--out", "set", expect=2).err
    assert list(tmp_path.iterdir()) == []
