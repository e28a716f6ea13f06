"""How far a plan from somebody else can reach. A server on loopback notes the writes that are sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from typing import get_args

import pytest
from chaoslib.exceptions import InterruptExecution

from kubedrill.cluster import changes
from kubedrill.cluster.kube import OutOfScope, path_of
from kubedrill.cluster.monitoring import Monitor
from kubedrill.formats import scenario
from kubedrill.formats.entity import CLUSTER, Entity
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.plan import Plan, Recipe, Stage
from kubedrill.formats.scenario import Settle
from kubedrill.operator import activities, export
from kubedrill.operator.experiment import Experiment
from kubedrill.planning import scope
from kubedrill.planning.cluster_objects import with_cluster_objects
from kubedrill.planning.draws import Replay, draw, replayed
from tests.support import by_scenario, read_json
from tests.support.api_server import client_of

RELABEL = {"metadata": {"labels": {"a": "b"}}}
FOREIGN = [
    {"action": "patch", "object": "ClusterRole/view", "patch": RELABEL},
    {"action": "patch", "object": "PriorityClass/high", "patch": RELABEL},
    {"action": "patch", "object": "Namespace/billing", "patch": RELABEL},
    {"action": "restart", "deployment": "../../billing/deployments/web"},
    {"action": "restart", "deployment": "%2e%2e"},
]


@pytest.fixture
def api(tmp_path):
    objects, writes = {}, []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            path = self.path.partition("?")[0]
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            if self.command != "GET":
                writes.append(f"{self.command} {path}")
            if self.command == "POST":
                objects[f"{path}/{body['metadata']['name']}"] = body | {"status": body.get("spec")}
            elif self.command == "DELETE":
                objects.pop(path, None)
            found = {"items": []} if path.endswith(("/replicasets", "/statefulsets")) else objects.get(path)
            self.send_response(404 if self.command == "GET" and not found else 200)
            self.end_headers()
            self.wfile.write(json.dumps(found or {}).encode())

        do_GET = do_POST = do_PATCH = do_DELETE = answer

    with client_of(Handler, tmp_path) as kube:
        yield SimpleNamespace(kube=kube, objects=objects, writes=writes)


def drawn(name):
    return draw(scenario.find(name), 1, Recipe())


@pytest.fixture(scope="module")
def plan():
    return drawn("quota-exhaustion").plan


def settling(plan, step):
    return plan.model_copy(update={"settle": [Settle(**step)]})


def replay(plan):
    return replayed(Replay(scenario="any", family="any", seed=1, plan=plan))


def experiment_on(api, plan):
    return Experiment(plan, api.kube, "registry", threading.Event())


@pytest.mark.parametrize("step", FOREIGN)
def test_a_plan_that_settles_somebody_elses_object_is_neither_replayed_nor_written(api, plan, step):
    for path in (path_of("ClusterRole", name="view"), path_of("PriorityClass", name="high")):
        api.objects[path] = {"metadata": {}}
    api.objects[path_of("Namespace", name="billing")] = {"metadata": {}}
    with pytest.raises(BadInput, match=r"its plan settles .* not the incident's own"):
        replay(settling(plan, step))
    with pytest.raises(KubedrillError, match="was not sent"):
        experiment_on(api, settling(plan, step)).settle()
    assert api.writes == []


def test_settling_its_own_namespace_needs_leave(plan):
    wide = settling(plan, {"action": "patch", "object": f"Namespace/{plan.namespace}", "patch": RELABEL})
    scope.require_allowed("any", replay(plan).plan, cluster_wide=False, isolated=True)
    with pytest.raises(BadInput, match="--allow-cluster-wide"):
        scope.require_allowed("any", replay(wide).plan, cluster_wide=False, isolated=True)


def test_a_plan_that_settles_its_own_webhook_runs_alone():
    plan = drawn("webhook-without-backend").plan
    hook = plan.roots[0].change.entity
    step = {"action": "patch", "object": f"{hook.kind}/{hook.name}", "patch": RELABEL}
    assert (scope.runs_alone(plan), scope.runs_alone(settling(plan, step))) == (False, True)


def test_a_plan_cannot_pass_off_an_object_of_the_clusters_as_its_own(api):
    plan = drawn("priority-class-deleted").plan
    theirs = plan.roots[0].change.entity
    api.objects[path_of(theirs.kind, name=theirs.name)] = {"metadata": {"name": theirs.name}}
    with pytest.raises(KubedrillError, match=r"DELETE .* was not sent"):
        experiment_on(api, plan).redo(0)
    assert api.writes == []


def test_a_plans_connection_writes_nothing_that_the_plan_did_not_declare(api, plan):
    kube = scope.connection_for(plan, api.kube)
    for write in (
        lambda: kube.create({"kind": "PriorityClass", "metadata": {"name": "high"}}),
        lambda: kube.create({"kind": "Namespace", "metadata": {"name": "billing"}}),
        lambda: kube.apply({"kind": "Secret", "metadata": {"name": "key", "namespace": "billing"}}),
        lambda: kube.patch(Entity(CLUSTER, "Namespace", plan.namespace), RELABEL),
        lambda: kube.patch(Entity(CLUSTER, "Namespace", plan.namespace), RELABEL, subresource="status"),
        lambda: kube.delete(Entity(f"{plan.namespace}-2", "Pod", "web")),
        lambda: kube.delete_all("PriorityClass"),
        lambda: kube.execute(Entity("billing", "Pod", "web"), "web", ["true"]),
    ):
        with pytest.raises(OutOfScope):
            write()
    assert api.writes == []


@pytest.mark.parametrize("name", ["shared", "../../nodes", "a,b"])
def test_a_namespace_that_would_mislead_the_clearing_up_is_refused(plan, name):
    renamed = Plan.model_validate_json(plan.model_dump_json().replace(plan.namespace, name))
    with pytest.raises(BadInput, match="namespace cannot be named"):
        replay(renamed)


def test_no_write_follows_a_name_up_its_path(api):
    with pytest.raises(OutOfScope):
        Monitor(api.kube, "../../../../../../nodes").stop_traffic()
    assert api.writes == []


def test_export_and_its_experiment_refuse_what_a_replay_does(recorded, invoke, plan):
    file = by_scenario(recorded)["quota-exhaustion"] / "incident.json"
    record = read_json(file)
    record["plan"]["settle"] = FOREIGN[:1]
    file.write_text(json.dumps(record))
    assert "its plan settles cluster/ClusterRole/view" in invoke("export", file.parent, expect=2).err

    experiment = export.exported(plan)
    experiment["extensions"][0]["plan"]["settle"] = FOREIGN[:1]
    with pytest.raises(InterruptExecution, match="not the incident's own"):
        export.before_experiment_control(experiment, {})


def play_every_write(api, plan):
    kube = scope.connection_for(plan, api.kube)
    for change in plan.baseline:
        changes.make(kube, change, "registry")
    experiment = experiment_on(api, plan)
    for stage in get_args(Stage.__value__):
        experiment.play(stage)
    for root in range(len(plan.roots)):
        experiment.undo(root)
    experiment.settle()


@pytest.mark.parametrize("name", ["pod-security-tightened", "priority-class-deleted", "schedule-scales-down"])
def test_all_that_a_drills_plan_asks_for_is_sent(api, monkeypatch, name):
    for waiting in ("pause", "breakage"):
        monkeypatch.setattr(activities, waiting, lambda **_: None)
    plan = with_cluster_objects(drawn(name)).plan
    play_every_write(api, plan)
    root = plan.roots[0].change.entity
    assert len(api.writes) >= len(plan.baseline) + 2
    assert any(write.endswith(f"/{root.name}") for write in api.writes[len(plan.baseline) :])
