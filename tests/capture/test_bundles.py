"""`capture --bundle`, on the layout of each tool."""

import gzip
import json
import shutil

import pytest
import yaml

from tests.support import read_json, rows
from tests.support.exports import every_byte

CRASH = "panic: no store"


def pod(namespace, app, **status):
    metadata = {"name": f"{app}-0", "namespace": namespace, "uid": app, "labels": {"app": app}}
    return {"metadata": metadata, "spec": {}, "status": {"containerStatuses": [{"name": "main", **status}]}}


ENDED = {"state": {"waiting": {}}, "lastState": {"terminated": {"finishedAt": "2025-03-01T14:20:00Z"}}}
PODS = {
    "shop": [pod("shop", "cart", **ENDED), pod("shop", "web"), pod("shop", "quiet")],
    "hr": [pod("hr", "payroll")],
}
LOGS = {
    ("shop", "cart-0"): f"{CRASH}\n",
    (
        "shop",
        "web-0",
    ): '{"ts": "2025-03-01T14:10:00Z", "msg": "got 503", "namespace": "hr", "service": "x"}\n',
    ("shop", "quiet-0"): "I0301 14:05:00.1 1 a.go:1] waiting",
    ("hr", "payroll-0"): "2025-03-01T14:10:00Z FOREIGN\n",
}
VOLUME = {"metadata": {"name": "FOREIGN"}, "spec": {"claimRef": {"namespace": "hr"}}}


def listed(kind, items):
    return {"kind": f"{kind}List", "apiVersion": "v1", "items": items}


def cluster_info(logs):
    files = {"nodes.json": json.dumps(listed("Node", [{"metadata": {"name": "node-1"}}]), indent=4) + "\n"}
    files |= {
        f"{namespace}/pods.json": json.dumps(listed("Pod", pods)) + "\n" for namespace, pods in PODS.items()
    }
    for (namespace, name), text in logs.items():
        heading = f"logs for container main of pod {namespace}/{name} ====\n"
        files[f"{namespace}/{name}/logs.txt"] = f"==== START {heading}{text}==== END {heading}"
    return files


def troubleshoot(logs):
    files = {f"pods/{namespace}.json": json.dumps(listed("Pod", pods)) for namespace, pods in PODS.items()}
    files |= {f"pods/logs/{namespace}/{name}/main.log": text for (namespace, name), text in logs.items()}
    files |= {
        "pods/logs/shop/cart-0/main-previous.log": logs["shop", "cart-0"],
        "groups.json": '[{"name": ""}]',
    }
    files["pvs.json"] = json.dumps(listed("PersistentVolume", [VOLUME]))
    return {f"support/cluster-resources/{name}": text for name, text in files.items()}


def old_troubleshoot(logs):
    files = {f"cluster-resources/pods/{namespace}.json": json.dumps(pods) for namespace, pods in PODS.items()}
    return files | {f"app-logs/{name}/main.log": text for (_, name), text in logs.items()}


def must_gather(logs):
    files = {"host_service_logs/masters/kubelet_service.log": "2025-03-01T14:10:00Z FOREIGN"}
    for namespace, pods in PODS.items():
        files[f"namespaces/{namespace}/core/pods.yaml"] = yaml.safe_dump(listed("Pod", pods))
        for one in pods:
            name = one["metadata"]["name"]
            folder = f"namespaces/{namespace}/pods/{name}"
            files[f"{folder}/{name}.yaml"] = yaml.safe_dump({"apiVersion": "v1", "kind": "Pod"} | one)
            files[f"{folder}/main/main/logs/current.log"] = logs[namespace, name]
    return {f"image-sha256-0a/{name}": text for name, text in files.items()}


def written(tmp_path, files):
    for name, text in files.items():
        (path := tmp_path / "bundle" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / "bundle"


def logs_in(tmp_path):
    return [
        (row["Timestamp"][11:16], row["ServiceName"], row["Body"])
        for row in rows(tmp_path / "incident", "logs")
    ]


def objects_in(tmp_path):
    return [json.loads(row["Body"]) for row in rows(tmp_path / "incident", "objects")]


EXPECTED = [
    ("14:10", "web", "got 503"),
    ("14:20", "cart", CRASH),
    ("14:30", "quiet", LOGS["shop", "quiet-0"]),
]
LAYOUTS = (cluster_info, troubleshoot, old_troubleshoot, must_gather)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_log_is_under_its_own_service_and_namespace(capture, tmp_path, layout):
    told = capture("--bundle", written(tmp_path, layout(LOGS)))
    assert logs_in(tmp_path) == EXPECTED
    pods = [item["metadata"]["name"] for item in objects_in(tmp_path) if item["kind"] == "Pod"]
    assert pods == ["cart-0", "quiet-0", "web-0"]
    assert not any(word in every_byte(tmp_path / "incident/snapshot") for word in ("FOREIGN", "payroll"))
    assert "could not be read" not in told


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_bundle_made_after_the_window_shows_only_what_it_can_date(capture, tmp_path, layout):
    logs = LOGS | {("hr", "payroll-0"): "2025-03-01T15:00:00Z FOREIGN\n"}
    logs["shop", "web-0"] += "REPAIR\n"
    assert "it holds the time 2025-03-01 15:00:00" in capture("--bundle", written(tmp_path, layout(logs)))
    assert logs_in(tmp_path) == EXPECTED[:2]
    assert [item for item in objects_in(tmp_path) if item["kind"] == "Pod"] == []


@pytest.mark.parametrize("form", ["gztar", "zip", "printed"])
def test_a_bundle_may_be_one_file(capture, tmp_path, form):
    if form == "printed":
        (file := tmp_path / "dump.txt").write_text("".join(cluster_info(LOGS).values()))
    else:
        file = shutil.make_archive(tmp_path / "kept", form, written(tmp_path, troubleshoot(LOGS)))
    capture("--bundle", file)
    assert logs_in(tmp_path) == EXPECTED


def test_must_gather_has_rotated_logs_and_alerts(capture, tmp_path):
    rotated, line = (
        "namespaces/shop/pods/web-0/main/main/logs/rotated",
        b"2025-03-01T14:0%d:00Z stderr F older\n",
    )
    alert = {"labels": {"alertname": "Down"}, "state": "firing", "activeAt": "2025-03-01T14:12:00Z"}
    rules = [{"query": "up", "labels": {}, "type": "recording"}, {"query": "up == 0", "alerts": [alert]}]
    files = {
        f"{rotated}/0.log.20250301-140100.gz": gzip.compress(line % 1),
        f"{rotated}/0.log.20250301-140200": line % 2,
        f"{rotated}/0.log.20250301-140200.gz": gzip.compress(line % 2),
        "monitoring/prometheus/rules.json": json.dumps({"data": {"groups": [{"rules": rules}]}}),
    }
    capture("--bundle", written(tmp_path, files))
    assert logs_in(tmp_path) == [("14:01", "main", "older"), ("14:02", "main", "older")]
    (page,) = read_json(next(tmp_path.glob("incident/snapshot/alerts/*alerting_state*")))["data"]["alerts"]
    assert page["labels"] == {"alertname": "Down"}


def test_a_masked_custom_resource_named_like_a_built_in_kind_stays_in_its_namespace(capture, tmp_path):
    node = "- apiVersion: disks.example/v1\n  kind: Node\n  metadata: {name: a, namespace: %s}\n"
    node += "  ip: ***HIDDEN***\n"
    files = {"cluster-resources/custom-resources/nodes.disks.example/shop.yaml": node % "shop"}
    capture("--bundle", written(tmp_path, files), after=(node % "hr").replace("*", ""))
    assert [(one["metadata"].get("namespace"), one["ip"]) for one in objects_in(tmp_path)] == [
        ("shop", "(HIDDEN)")
    ]


def test_a_bundle_given_as_logs_keeps_to_the_namespace(capture, tmp_path):
    assert "Give the folder to --bundle" in capture("--logs", written(tmp_path, must_gather(LOGS)))
    assert [body for *_, body in logs_in(tmp_path)] == ["got 503"]


def test_a_wrong_bundle_is_named(capture, tmp_path):
    bundle = written(tmp_path, troubleshoot(LOGS))
    assert "It has: hr, shop. Did you mean shop?" in capture(
        "--bundle", bundle, "--namespace", "shopp", expect=2
    )
    (tmp_path / "notes.txt").write_text("notes")
    assert "holds no bundle of troubleshoot.sh" in capture("--bundle", "notes.txt", expect=2)
    archive = tmp_path / shutil.make_archive(tmp_path / "kept", "gztar", bundle)
    archive.write_bytes(archive.read_bytes()[:-100])
    assert "kept.tar.gz" in capture("--bundle", archive, expect=2)
