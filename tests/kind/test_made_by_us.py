"""A kind cluster that kubedrill creates."""

import json
import subprocess

import pytest
import yaml

from kubedrill.cluster.kind.provider import Kind
from tests.support import CHECKOUT, KUBEDRILL, by_scenario, drills, eventually, kubedrill, rows
from tests.support.conformance import Conformance
from tests.support.in_cluster import is_going

WEBHOOK = CHECKOUT / "tests/data/scenarios/dead-webhook.yaml"


def leftovers(docker, cache):
    nodes = docker.client.containers.list(all=True, filters={"name": "^site-"}, ignore_removed=True)
    networks = docker.client.networks.list(["^site-"])
    return {item.name for item in (*nodes, *networks, *cache.glob("kind/*"))}


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_however_a_run_ends_its_cluster_goes(docker, own_clusters, node_image, tmp_path, ending):
    before = leftovers(docker, own_clusters)
    with subprocess.Popen([KUBEDRILL, "generate", "--node-image", node_image, "--out", tmp_path]) as run:
        eventually(
            lambda: any(name.endswith("-worker2") for name in leftovers(docker, own_clusters) - before)
        )
        getattr(run, ending)()
    eventually(lambda: leftovers(docker, own_clusters), before)


@pytest.fixture(scope="module")
def cluster(docker, own_clusters, node_image):
    before = leftovers(docker, own_clusters)
    try:
        kubedrill("cluster", "up", "--node-image", node_image, "--nodes", 1)
        yield Kind().kept()
    finally:
        kubedrill("cluster", "down")
    assert leftovers(docker, own_clusters) == before


class TestConformance(Conformance):
    pass


@pytest.mark.always
def test_one_cluster_is_up_at_a_time_and_has_no_way_out(cluster, docker):
    assert f"{cluster.name}-control-plane (Ready)\n" in kubedrill("cluster", "status").stdout
    assert kubedrill("cluster", "kubeconfig").stdout == f"{cluster.kubeconfig}\n"
    assert cluster.kubeconfig.stat().st_mode & 0o077 == 0
    options = docker.client.networks.get(cluster.name).attrs["Options"]
    assert options["com.docker.network.bridge.enable_ip_masquerade"] == "false"


def test_an_unmet_need_is_a_skip_and_a_cluster_wide_fault_is_proven_and_undone(cluster, kube, tmp_path):
    spread = yaml.safe_load((CHECKOUT / "scenarios/broken-rollout.yaml").read_text()) | {
        "needs": ["several-nodes"]
    }
    (tmp_path / "spread.yaml").write_text(yaml.safe_dump(spread))
    done = kubedrill("generate", tmp_path / "spread.yaml", WEBHOOK, "--difficulty", "easy", "--out", tmp_path)

    assert "skipped, it needs several-nodes, but two pods could not be placed on two nodes" in done.stderr
    (incident,) = by_scenario(tmp_path).values()
    groups = yaml.safe_load((incident / "ground_truth.yaml").read_text())["groups"]
    assert [group["kind"] for group in groups if group.get("root_cause")] == [
        "ValidatingWebhookConfiguration"
    ]
    assert "ValidatingWebhookConfiguration" in {
        json.loads(row["Body"])["kind"] for row in rows(incident, "objects")
    }
    assert kube.items("ValidatingWebhookConfiguration") == []


def test_a_drill_goes_as_on_the_embedded_cluster(cluster, tmp_path):
    drills.assert_agent_passed(*drills.agent(tmp_path))


@pytest.mark.always
def test_deleting_an_incident_undoes_a_fault_outside_its_namespace(cluster, kube, kubectl, apply, reaches):
    kubedrill("cluster", "install", "--operator")
    apply("Incident", "wide", definition=WEBHOOK.read_text(), seed=2, difficulty="easy")
    namespace = reaches("Incident", "wide", "Breaking")["namespace"]
    apply("Incident", "next", scenario="broken-rollout", seed=2)
    waiting = "waiting for Incident wide: its fault is cluster-wide"
    eventually(lambda: kube.get("Incident", "next").get("status", {}).get("message"), waiting)
    assert len(kube.items("ValidatingWebhookConfiguration")) == 1

    kubectl("delete", "incident", "wide")
    assert kube.items("ValidatingWebhookConfiguration") == []
    assert is_going(kube, namespace)
    reaches("Incident", "next", "Deploying")
