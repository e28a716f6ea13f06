"""From the example's Helm chart to plans. Helm runs, but no cluster."""

import re
import shutil
from contextlib import suppress

import pytest
import yaml

from kubedrill.apps.application import Unfit
from kubedrill.apps.own.loading import load_app
from kubedrill.cluster import helm
from kubedrill.formats import scenario
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Recipe
from kubedrill.operator.experiment import compile_experiment
from kubedrill.planning.draws import draw
from tests.support.apps import GITEA, edited

pytestmark = pytest.mark.sandbox


@pytest.fixture(scope="module")
def gitea():
    return load_app(GITEA, print, images=False)


def plan_of(name, app, difficulty="easy", seed=1):
    return draw(scenario.find(name), seed, Recipe(difficulty=difficulty), app).plan


def test_its_objects_are_a_release_and_a_fault_is_a_revision(gitea):
    plan = plan_of("database-read-only", gitea)
    charted = {str(one.entity).split("/", 1)[1] for one in plan.baseline if helm.release_of(one.after)}
    assert {"Ingress/gitea", "Job/gitea-first-user", "StatefulSet/gitea-postgres"} <= charted
    assert not [name for name in charted if name.startswith(("ResourceQuota", "NetworkPolicy"))]
    (root,) = plan.roots
    assert root.change.after["data"]["postgresql.conf"].endswith("default_transaction_read_only = on\n")
    assert [change.entity.kind for change in plan.triggers] == ["StatefulSet"]
    steps = [step["name"].split()[0] for step in compile_experiment(plan)["method"]]
    assert [step for step in steps if step in ("fault", "trigger", "upgrade")][-2:] == ["trigger", "upgrade"]


def test_users_enter_through_the_ingress_controller(gitea):
    plan = plan_of("scaled-to-zero", gitea)
    (controller, entry), *calls = plan.app.calls
    assert (plan.traffic["host"], entry) == ("git.example", "gitea")
    assert plan.traffic["url"].startswith(f"http://{controller}.")
    assert calls == [("gitea", "gitea-postgres"), ("gitea", "gitea-valkey")]


def test_hard_plans_have_spares_whose_names_do_not_mark_them(gitea):
    plans = []
    for one in scenario.catalogue()[::3]:
        with suppress(Unfit):
            plans.append(plan_of(one.name, gitea, "hard"))
    spares = {decoy.change.entity.name for plan in plans for decoy in plan.decoys if decoy.lookalike}
    assert (len(plans) >= 10, len(spares) >= 10) == (True, True)
    assert not [name for name in spares if re.search(r"-(v\d|old|new|copy)$", name)]


def test_init_takes_values_and_finds_the_ingress(invoke, tmp_path):
    (tmp_path / "my, values.yaml").write_bytes(b"\xef\xbb\xbfhost: code.example\r\n")
    invoke("init", GITEA / "chart", "--values", "my, values.yaml", "--out", "mine")
    assert yaml.safe_load((tmp_path / "mine/app.yaml").read_text())["entry"] == {"ingress": "gitea"}
    assert (
        plan_of("scaled-to-zero", load_app(tmp_path / "mine", print, images=False)).traffic["host"]
        == "code.example"
    )


def test_a_mistake_names_its_template(tmp_path):
    shutil.copytree(GITEA, app := tmp_path / "app")
    edited(app / "chart/templates/valkey.yaml", "enableServiceLinks: false", "hostPID: true")
    with pytest.raises(BadInput, match=r"templates/valkey\.yaml: Deployment/gitea-valkey uses hostPID"):
        load_app(app, print, images=False)
    edited(app / "chart/templates/valkey.yaml", ".Values.images.valkey", ".Values.none.valkey")
    with pytest.raises(BadInput, match=r"helm template failed.*templates/valkey\.yaml"):
        load_app(app, print, images=False)
