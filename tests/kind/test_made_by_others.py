"""A kind cluster that kubedrill did not create, from the first install to the last removal, in order."""

import ast
import secrets

import pytest

from kubedrill.cluster import site
from kubedrill.cluster.kind.nodes import Nodes
from kubedrill.formats.entity import KINDS, Entity
from tests.kind.registry import registry_for
from tests.kind.theirs import made_by_others
from tests.support import CHECKOUT, SCENARIOS, by_scenario, eventually, kubedrill, read_json, rows
from tests.support.conformance import Conformance
from tests.support.in_cluster import InCluster, is_going

NAME = f"team-{secrets.token_hex(3)}"
CONTEXT = ("--context", f"kind-{NAME}")


@pytest.fixture(scope="module")
def cluster(docker, node_image, tmp_path_factory):
    with made_by_others(
        docker, node_image, tmp_path_factory.mktemp("theirs"), workers=2, name=NAME
    ) as theirs:
        yield theirs


def inventory(kube):
    kinds = [
        name
        for name, kind in KINDS.items()
        if not kind.api_version.startswith("kubedrill") and name != "Event"
    ]
    return {Entity.of(item) for kind in kinds for item in kube.items(kind)}


@pytest.fixture(scope="module", autouse=True)
def before(kube, kubectl):
    """With a namespace whose name is an obvious one for us to take."""
    kubectl("create", "namespace", "monitoring")
    eventually(lambda: len(kube.items("Pod", "kube-system")) >= 9)
    eventually(lambda: all(pod["status"]["phase"] == "Running" for pod in kube.items("Pod")))
    return inventory(kube)


def test_without_images_or_leave_nothing_is_touched(kube, before, tmp_path):
    assert "--add registry" in kubedrill("generate", *CONTEXT, "--out", tmp_path, expect=2).stderr
    wide = CHECKOUT / "tests/data/scenarios/dead-webhook.yaml"
    assert "--allow-cluster-wide" in kubedrill("generate", wide, *CONTEXT, "--out", tmp_path, expect=2).stderr
    assert inventory(kube) == before


def test_images_are_pushed_to_a_registry_and_what_the_cluster_lacks_is_skipped(kube, kubectl, tmp_path):
    with registry_for(Nodes.of(kube), tmp_path / "registry") as address:
        command = [
            "generate",
            "network-policy-block",
            *CONTEXT,
            "--registry",
            f"{address}/team",
            "--out",
            tmp_path,
        ]
        kubectl("create", "namespace", "shop-monitoring")
        assert (
            "Namespace named shop-monitoring that kubedrill did not" in kubedrill(*command, expect=2).stderr
        )
        kubectl("delete", "namespace", "shop-monitoring")

        kubedrill("cluster", "install", *CONTEXT, "--registry", f"{address}/team")
        known = site.load(kube)
        pods = kube.items("Pod", "shop-monitoring")
        assert {pod["spec"]["containers"][0]["image"].startswith(f"{address}/team/") for pod in pods} == {
            True
        }
        if "network-policy" in known.unmet:  # kind's own node image enforces policies.
            printed = kubedrill(*command, expect=1).stderr
            assert "skipped, it needs network-policy, but an ingress NetworkPolicy did not stop" in printed
    assert kube.get("Namespace", "kubedrill-system") is None


def test_an_explicit_step_adds_what_it_lacks():
    additions = [word for name in ("registry", "enforcer", "volumes") for word in ("--add", name)]
    printed = kubedrill("cluster", "install", *CONTEXT, *additions, "--operator", "--jobs", 3).stdout
    assert (
        "network-policy  yes\nvolumes         yes\nseveral-nodes   yes\noperator        installed" in printed
    )


class TestConformance(Conformance):
    pass


def test_three_incidents_at_once_from_kubectl_alone(kube, apply, reaches, tmp_path):
    eventually(lambda: kube.get("Namespace", "talk"), None)
    for name in SCENARIOS:
        apply("Incident", name, scenario=name, seed=11, difficulty="easy")
        apply("Trial", name, incident=name)
    namespaces = {name: reaches("Incident", name, "Certified")["namespace"] for name in SCENARIOS}
    assert [reaches("Trial", name, "Scored")["score"] for name in SCENARIOS] == [1, 1, 1]
    assert all(is_going(kube, namespace) for namespace in namespaces.values())

    kubedrill("fetch", *CONTEXT, "--out", tmp_path)
    incidents, marks = by_scenario(tmp_path), {}
    for name, folder in incidents.items():
        pods = {ast.literal_eval(row["ResourceAttributes"])["k8s.pod.name"] for row in rows(folder, "logs")}
        marks[name] = {namespaces[name], *pods, *(row["TraceId"] for row in rows(folder, "traces"))}
    for name, folder in incidents.items():
        text = "".join(path.read_text() for path in folder.glob("snapshot/**/*") if path.is_file())
        found = {other: sum(mark in text for mark in marks[other]) for other in SCENARIOS}
        assert found == {other: len(marks[name]) if other == name else 0 for other in SCENARIOS}

    windows = [read_json(folder / "incident.json")["window"] for folder in incidents.values()]
    assert max(window["start"] for window in windows) < min(window["end"] for window in windows)


class TestOperator(InCluster):
    @pytest.fixture
    def fetch(self):
        return lambda folder: kubedrill("fetch", *CONTEXT, "--out", folder)

    @classmethod
    def kill(cls, kube, pod):
        (node,) = [c for c in Nodes.of(kube).containers() if c.name == pod["spec"]["nodeName"]]
        task = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        assert node.exec_run(["ctr", "-n", "k8s.io", "tasks", "kill", "-s", "KILL", task]).exit_code == 0

    def test_a_cluster_wide_fault_needs_leave(self, apply, reaches):
        apply(
            "Incident",
            "wide",
            definition=(CHECKOUT / "tests/data/scenarios/dead-webhook.yaml").read_text(),
            seed=1,
        )
        assert "--allow-cluster-wide" in reaches("Incident", "wide", "Failed")["message"]


def test_uninstall_in_mid_incident_removes_all_that_was_added(kube, kubectl, apply, reaches, before):
    apply("Incident", "last", scenario="broken-rollout", seed=12)
    eventually(lambda: bool(kube.items("Pod", reaches("Incident", "last", "Deploying")["namespace"])))
    kubectl("delete", "namespace", "theirs", "--ignore-not-found", "--wait=false")
    kubedrill("cluster", "uninstall", *CONTEXT, "--discard-results")

    eventually(lambda: inventory(kube) ^ before, set(), 30)
    look = "ls -d /var/lib/kubedrill* /var/lib/volumes/*; nft list tables; ctr -n k8s.io images ls -q"
    for node in Nodes.of(kube).containers():
        found = node.exec_run(["sh", "-c", look], stderr=False).output.decode()
        assert "kube-proxy" in found
        assert [word for word in ("/var/lib", "network_policy", "localhost:5050") if word in found] == []
