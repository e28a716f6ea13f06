"""However a run ends, its cluster goes with it."""

import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from kubedrill.cluster.embedded.state import State
from tests.support import KUBEDRILL, eventually, kills, kubedrill


def start_until(own_clusters, tmp_path, line, process_name):
    """A run that has printed `line`, and whose cluster has a process of that name."""
    (tmp_path / "tmp").mkdir()
    run = psutil.Popen(
        [KUBEDRILL, "run", "broken-rollout", "--out", tmp_path / "out"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    )
    printed = ""
    while line not in printed:
        more = run.stderr.readline()
        assert more, printed
        printed += more
    eventually(
        lambda: (
            process_name in {child.as_dict(["name"])["name"] for child in alive(run.children(recursive=True))}
        )
    )
    (state,) = map(State, (own_clusters / "clusters").iterdir())
    groups = state.groups()
    assert groups
    assert all(group.exists() for group in groups)
    return run, state, run.children(recursive=True), groups


def alive(processes):
    return [process for process in processes if _runs(process)]


def _runs(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def leftovers(state, processes, groups):
    mounts = [
        line for line in Path("/proc/self/mountinfo").read_text().splitlines() if state.folder.name in line
    ]
    return [*alive(processes), *mounts, *(path for path in (state.folder, *groups) if path.exists())]


@pytest.mark.parametrize(
    ("line", "process"),
    [("Starting the embedded", "kube-apiserver"), pytest.param("steady", "postgres", marks=pytest.mark.slow)],
)
def test_ctrl_c_leaves_nothing_behind(own_clusters, tmp_path, line, process):
    mounts = Path("/proc/self/mountinfo").read_text()
    run, *cluster = start_until(own_clusters, tmp_path, line, process)
    os.killpg(run.pid, signal.SIGINT)
    _, rest = run.communicate()

    assert (run.returncode, "Traceback" in rest) == (130, False), rest
    assert leftovers(*cluster) == []
    assert Path("/proc/self/mountinfo").read_text() == mounts
    assert [*(tmp_path / "out").iterdir(), *(tmp_path / "tmp").iterdir()] == []


def test_a_killed_run_takes_its_cluster_along(own_clusters, tmp_path):
    run, *cluster = start_until(own_clusters, tmp_path, "deploying", "coredns")
    run.kill()
    run.communicate()
    eventually(lambda: leftovers(*cluster), [])


@pytest.mark.slow
def test_a_start_that_is_killed_at_any_point_is_cleared_by_the_next(own_clusters, tmp_path):
    command, mounts = ["generate", "broken-rollout", "--out", tmp_path], Path("/proc/self/mounts").read_text()
    for line, delay in (*(("Starting the embedded", delay) for delay in (0, 0.1, 1, 4)), ("Probing", 0)):
        kills.killed(command, line, delay)
    kills.killed(command, "Stopping the cluster", 0)
    kills.assert_whole(tmp_path, incidents=1)

    def left():
        kubedrill("cluster", "down")
        return list((own_clusters / "clusters").iterdir())

    eventually(left, [])
    assert Path("/proc/self/mounts").read_text() == mounts


@pytest.mark.slow
def test_a_run_whose_keeper_is_killed_fails_and_cleans_up(own_clusters, tmp_path):
    run, state, *rest = start_until(own_clusters, tmp_path, "deploying", "coredns")
    os.kill(int(state.lock.read_text()), signal.SIGKILL)
    _, printed = run.communicate()

    assert (run.returncode, "Traceback" in printed) == (1, False), printed
    assert "the cluster's API" in printed
    assert leftovers(state, *rest) == []


def test_without_a_cluster_commands_say_so():
    for command in ("status", "kubeconfig"):
        assert "kubedrill cluster up" in kubedrill("cluster", command, expect=1).stderr
    assert "No cluster was up" in kubedrill("cluster", "down").stderr
