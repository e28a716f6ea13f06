"""The blind baselines, on a small snapshot in which each has something different to find."""

import json

import pytest

from kubedrill.agent.programs.baselines import BASELINES, commonest_answer
from kubedrill.agent.programs.reading import Snapshot
from kubedrill.formats.snapshot import (
    FILES,
    LOG_COLUMNS,
    NANO,
    TRACE_COLUMNS,
    log_row,
    timestamp,
    write_table,
)
from tests.support import by_scenario, read_json

START = 1_800_000_000
CALLS = [("door", "front"), ("front", "till"), ("front", "db"), ("till", "db")]


def at(second):
    return START * NANO + round(second * NANO)


def item(name, owner=None, labels=None, **fields):
    kind, short = name.split("/")
    metadata = {"name": short, "labels": labels}
    if kind not in ("Namespace", "PriorityClass"):
        metadata["namespace"] = "mall"
    if owner:
        metadata["ownerReferences"] = [
            dict(zip(("kind", "name"), owner.split("/"), strict=True), controller=True)
        ]
    return {"kind": kind, "metadata": metadata, **fields}


def deployment(name, replicas=1, **fields):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"volumes": [{"name": f"{name}-settings"}]}}
    return item(f"Deployment/{name}", spec={"replicas": replicas, "template": template}, **fields)


def pod(name, ready, restarts=0):
    status = {
        "conditions": [{"type": "Ready", "status": str(ready)}],
        "containerStatuses": [{"restartCount": restarts}],
    }
    return item(f"Pod/{name}-1-a", f"ReplicaSet/{name}-1", status=status)


def alert(service, second, severity="page"):
    labels = {"service": service, "severity": severity}
    return {"labels": labels, "state": "firing", "activeAt": f"{timestamp(at(second))}Z"}


def write(folder, standing, later, *, warnings=(), failures=(), alerts=()):
    def rows(sightings):
        return [
            log_row(at(second), json.dumps(body), LogAttributes={"k8s.watch.type": how})
            for second, how, body in sightings
        ]

    write_table(
        folder / FILES["objects"], LOG_COLUMNS, rows([*((0, "ADDED", one) for one in standing), *later])
    )
    involved = [{"kind": "Pod", "name": name, "namespace": "mall"} for name in warnings]
    events = [(20, "ADDED", {"object": {"type": "Warning", "involvedObject": one}}) for one in involved]
    write_table(folder / FILES["events"], LOG_COLUMNS, rows(events))
    spans = [
        {"Timestamp": timestamp(at(s)), "ServiceName": name, "StatusCode": "Error"} for s, name in failures
    ]
    write_table(folder / FILES["traces"], TRACE_COLUMNS, spans)
    edges = [{"source": source, "target": target, "calls": 9, "errors": 0} for source, target in CALLS]
    (folder / "topology.json").write_text(json.dumps({"edges": edges}))
    (folder / "alerts").mkdir()
    (folder / "alerts/alerts_at_1.json").write_text(json.dumps(list(alerts)))
    return Snapshot(folder)


@pytest.fixture
def busy(tmp_path):
    names = ("door", "front", "till", "db", "loop")
    standing = [
        *map(deployment, names),
        *(item(f"ReplicaSet/{name}-1", f"Deployment/{name}") for name in names),
        *(item(f"ConfigMap/{name}-settings") for name in names),
        item("Namespace/mall"),
        item("Secret/old"),
        item("Secret/key"),
        item("CronJob/report"),
        item("PersistentVolumeClaim/data", spec={}),
        pod("loop", False, 3),
        pod("till", True),
        pod("db", True),
    ]
    later = [
        (5, "MODIFIED", item("ConfigMap/front-settings", data={"a": "1"})),
        (6, "MODIFIED", deployment("loop", 2)),
        (15.001, "MODIFIED", item("ConfigMap/db-settings", data={"a": "1"})),
        (15.002, "MODIFIED", deployment("db", 0)),
        (15.004, "MODIFIED", item("ConfigMap/till-settings", data={"a": "1"})),
        (16, "DELETED", pod("db", False)),
        (17, "MODIFIED", pod("till", True, 1)),
        (18, "DELETED", item("Secret/old")),
        (22, "MODIFIED", item("Namespace/mall", labels={"tier": "gold"})),
        (23, "MODIFIED", item("Secret/key", data={"a": "1"})),
        (24, "ADDED", item("PriorityClass/low")),
        (25, "ADDED", item("Job/report-1", "CronJob/report")),
        (26, "MODIFIED", deployment("door", status={"readyReplicas": 0})),
        (27, "MODIFIED", item("PersistentVolumeClaim/data", spec={"volumeName": "pv-1"})),
    ]
    return write(
        tmp_path,
        standing,
        later,
        warnings=["till-1-a", "loop-1-a", "loop-1-a"],
        failures=[(1, "loop"), (9, "loop"), (15.003, "door"), (19, "door")],
        alerts=[alert("loop", 1, "ticket"), alert("door", 20), alert("front", 21)],
    )


@pytest.mark.parametrize(
    ("baseline", "answer"),
    [
        ("newest-change", "cluster/PriorityClass/low"),
        ("change-before-alert", "mall/Secret/old"),
        ("change-before-failure", "mall/Deployment/db"),
        ("change-near-service", "mall/ConfigMap/front-settings"),
        ("unhealthy-pod", "mall/Deployment/till"),
        ("alerted-service", "mall/Deployment/front"),
        ("most-warnings", "mall/Deployment/loop"),
        ("rarest-kind", "cluster/Namespace/mall"),
        ("commonest-kind", "mall/ConfigMap/till-settings"),
        ("commonest-answer", "mall/Deployment/db"),
    ],
)
def test_each_baseline_follows_its_rule(busy, baseline, answer):
    assert BASELINES[baseline](busy) == [answer]


def test_a_standard_alert_leads_to_its_object_unless_it_stood_from_the_start(tmp_path):
    def standard(name, **labels):
        return alert("", 20) | {"labels": {"alertname": name, "severity": "warning"} | labels}

    old, new = standard("KubeJobNotCompleted", job_name="a"), standard("KubePodNotReady", pod="till-1-a")
    standing = [
        item("Job/a"),
        deployment("till"),
        item("ReplicaSet/till-1", "Deployment/till"),
        pod("till", False),
    ]
    snapshot = write(tmp_path, standing, [], alerts=[old])
    (tmp_path / "alerts/alerts_at_2.json").write_text(json.dumps([old, new]))
    assert BASELINES["alerted-object"](snapshot) == ["mall/Deployment/till"]


def test_only_what_people_did_is_a_change(busy):
    assert [name.split("/")[2] for name in BASELINES["every-change"](busy)] == [
        *("mall", "low", "db-settings", "front-settings", "till-settings", "db", "loop", "key", "old")
    ]


def test_a_guess_is_placed_in_the_snapshot(busy):
    assert commonest_answer(busy, "Secret/key") == ["mall/Secret/key"]
    assert commonest_answer(busy, "PriorityClass/low") == ["cluster/PriorityClass/low"]


def test_a_baseline_with_nothing_to_go_on_names_nothing(tmp_path):
    empty = write(tmp_path, [], [])
    assert {name: baseline(empty) for name, baseline in BASELINES.items()} == {name: [] for name in BASELINES}


@pytest.mark.sandbox
@pytest.mark.parametrize("agent", ["newest-change", "commonest-answer:Deployment/catalog"])
def test_a_baseline_is_an_agent(invoke, recording, tmp_path, agent):
    invoke("eval", by_scenario(recording)["broken-rollout"], "--agent", agent, "--repeats", 1, "--out", "run")
    (standing,) = read_json(tmp_path / "run/results.json")["agents"]
    assert (standing["agent"], standing["mean_score"]) == (agent, 1)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("newest-chnage", "Did you mean newest-change?"),
        ("newest-change:x", "unknown agent"),
        ("commonest-answer:", "takes a guess"),
        ("commonest-answer:shop/Deployment/cart", "takes a guess with no namespace"),
    ],
)
def test_a_wrong_name_is_refused(invoke, recording, agent, message):
    assert message in invoke("eval", recording, "--agent", agent, "--out", "run", expect=2).err
