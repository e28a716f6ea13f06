"""Faults of our own, on a cluster that outlives the run. Each next start must clear up, and go on."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from kubedrill.cluster.embedded.state import State
from kubedrill.cluster.kube import ApiError
from kubedrill.cluster.monitoring import Monitor
from kubedrill.cluster.ownership import OWNER
from kubedrill.formats import paths, scenario
from kubedrill.formats.entity import CLUSTER_WIDE
from kubedrill.formats.plan import Recipe
from kubedrill.planning.draws import draw
from tests.support import eventually, kills, kubedrill

SCENARIO = "webhook-without-backend"  # Its fault lies outside the namespace.
PHASES = ("deploying", "steady", "breaking", "capturing", "proving")


def command(seed, folder):
    return ["run", SCENARIO, "--seed", seed, "--difficulty", "easy", "--repeats", 1, "--out", folder]


def traces(kube, seed):
    """What the cluster has of that seed's incident."""
    namespace = draw(scenario.find(SCENARIO), seed, Recipe()).plan.namespace
    kinds = (*CLUSTER_WIDE, "Namespace", "ClusterRole", "ClusterRoleBinding", "ServiceAccount")
    items = [item for kind in kinds for item in kube.items(kind, labels=f"{OWNER}={namespace}")]
    items += [one for one in kube.items("Incident") if one["spec"]["seed"] == seed]
    items += [one for one in kube.items("ConfigMap", "kubedrill") if namespace in str(one["data"])]
    try:
        users = [Monitor(kube, namespace).requests(0)]
    except ApiError:
        users = []
    return [item["metadata"]["name"] for item in items] + users


def resumes(kube, seed, folder):
    assert "mean score" in kubedrill(*command(seed, folder)).stdout
    kills.assert_whole(folder, incidents=1)
    eventually(lambda: traces(kube, seed), [])


def test_the_next_start_clears_away_a_killed_runs_incident(kube, tmp_path):
    kills.killed(command(1, tmp_path), "steady", 0)
    assert len(traces(kube, 1)) == 5  # The namespace, its claim, the webhook, the Incident and the users.
    assert "which a killed run left" in kubedrill("cluster", "up").stderr
    eventually(lambda: traces(kube, 1), [])


@pytest.mark.slow
def test_a_run_that_is_killed_in_each_phase_resumes(kube, tmp_path):
    def lane(seed, delay):
        folder = tmp_path / str(seed)
        for line in ("Using the", *PHASES):
            kills.killed(command(seed, folder), line, delay)
            kills.assert_sound(folder)
        kills.killed(command(seed, folder), "certified", delay / 10)
        kills.assert_sound(folder)
        resumes(kube, seed, folder)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lane, (11, 12, 13), (0, 0.7, 2)))


@pytest.mark.slow
def test_a_killed_drill_leaves_no_rights(kube, tmp_path):
    drill = ["drill", SCENARIO, "--seed", 21, "--difficulty", "easy", "--out", tmp_path]
    kills.killed(drill, "/home/env", 0)
    assert any(str(name).startswith("on-call") for name in traces(kube, 21))
    kubedrill("cluster", "up")
    eventually(lambda: traces(kube, 21), [])


@pytest.mark.slow
def test_a_run_whose_api_server_stops_fails_and_resumes(cluster, kube, tmp_path):
    keeper = psutil.Process(int(State(paths.cache() / "clusters" / cluster.name).lock.read_text()))
    (server,) = [child for child in keeper.children(recursive=True) if child.name() == "kube-apiserver"]
    with kills.reaching(command(22, tmp_path), "breaking") as (run, _):
        os.kill(server.pid, signal.SIGSTOP)
        try:
            printed = run.stdout.read()
        finally:
            os.kill(server.pid, signal.SIGCONT)
    assert (run.returncode, "Traceback" in printed, "API" in printed) == (1, False, True), printed
    resumes(kube, 22, tmp_path)


@pytest.mark.slow
def test_a_run_whose_disk_fills_fails_and_resumes(kube, tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "tmpfs", tmp_path], check=True)
    try:
        assert "No space left" in kubedrill(*command(23, tmp_path), expect=1).stderr
        kills.assert_whole(tmp_path, incidents=0)
        subprocess.run(["mount", "-o", "remount,size=100m", tmp_path], check=True)
        resumes(kube, 23, tmp_path)
    finally:
        subprocess.run(["umount", tmp_path], check=True)


@pytest.mark.slow
def test_two_runs_share_a_folder(kube, tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: kubedrill(*command(24, tmp_path)), range(2)))
    resumes(kube, 24, tmp_path)
