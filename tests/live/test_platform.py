"""Faults in nodes and DNS. They run alone, so these tests have a cluster to themselves."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from unittest.mock import Mock

import pytest

from kubedrill.cluster import capabilities, clients, platform, site, testbed
from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.cluster.pacing import Pacer
from kubedrill.formats import scenario
from kubedrill.formats.plan import Recipe
from kubedrill.formats.platform import WORKER
from kubedrill.operator import lifecycle
from kubedrill.planning.cluster_objects import with_cluster_objects
from kubedrill.planning.draws import draw
from tests.support import eventually, kills, kubedrill

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def kube(own_clusters):
    try:
        kubedrill("cluster", "up")
        yield Embedded().kept().connect()
    finally:
        kubedrill("cluster", "down")


def test_what_a_fault_and_a_responder_did_to_the_platform_is_put_back(kube, tmp_path):
    sound = platform.state_of(kube)
    drawn = with_cluster_objects(draw(scenario.find("cluster-dns-rewrite"), 1, Recipe()))
    where = testbed.Testbed(kube, site.require(kube), Pacer(), threading.Event())
    with lifecycle.hold(drawn, where, observer=Mock()) as incident:

        def run(*words):
            access = ["--kubeconfig", incident.home / "kubeconfig", "--cache-dir", tmp_path]
            done = subprocess.run([clients.kubectl(), *access, *words], capture_output=True, text=True)
            return done.stdout + done.stderr

        def patch_dns(**pod):
            patch = json.dumps({"spec": {"template": {"spec": pod}}})
            return run("patch", "deployment/coredns", "-n", "kube-system", "-p", patch)

        assert "rewrite name" in run("get", "configmap/coredns", "-n", "kube-system", "-o", "yaml")
        assert "may not use the host" in patch_dns(volumes=[{"name": "host", "hostPath": {"path": "/"}}])
        assert "cannot delete" in run("delete", "deployment/coredns", "-n", "kube-system")
        assert "cannot patch" in run("cordon", "node-1")
        assert "patched" in patch_dns(nodeSelector={"pool": "none"})
        assert "scaled" in run("scale", "deployment/coredns", "-n", "kube-system", "--replicas", "0")
        assert "tainted" in run("taint", "node", "node-2", "closed:NoSchedule")
        assert "labeled" in run("label", "node/node-2", "platform.internal/pool-")

    assert platform.state_of(kube) == sound
    (replica_set,), (pod,) = (kube.items(kind, "kube-system") for kind in ("ReplicaSet", "Pod"))
    assert (replica_set["status"]["replicas"], pod["status"]["phase"]) == (1, "Running")


def test_the_next_start_uncordons_a_killed_runs_node(kube, tmp_path):
    sound = platform.state_of(kube)
    arguments = ["generate", "node-left-cordoned", "--seed", 1, "--difficulty", "easy", "--out", tmp_path]
    kills.killed(arguments, "capturing", 0)
    assert kube.get("Node", "node-2")["spec"]["unschedulable"]
    kubedrill("cluster", "up")
    assert platform.state_of(kube) == sound


@pytest.mark.parametrize(
    ("key", "unmet"), [("node.kubernetes.io/away", []), ("dedicated", ["several-nodes"])]
)
def test_a_node_that_is_only_away_for_a_moment_counts_in_the_probes(kube, key, unmet):
    def turned_away():
        pods = kube.items("Pod", site.NAMESPACE, "role=client")
        return any(
            one.get("reason") == "Unschedulable" for p in pods for one in p["status"].get("conditions", [])
        )

    kube.patch(WORKER, {"spec": {"taints": [{"key": key, "effect": "NoSchedule"}]}})
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(capabilities.unmet, kube, site.require(kube).registry)
        try:
            eventually(turned_away)
            wait([found], timeout=3)  # The probe sees that too.
        finally:
            kube.patch(WORKER, {"spec": {"taints": None}})
    assert list(found.result()) == unmet
