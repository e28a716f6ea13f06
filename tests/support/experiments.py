"""Plays `experiment.json` with Chaos Toolkit's own command."""

import subprocess

from tests.support import KUBEDRILL, read_json
from tests.support.in_cluster import is_going


def chaos(folder, action):
    command = [KUBEDRILL.with_name("chaos"), "--no-version-check", action, "experiment.json"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def assert_played(folder, done, kube):
    journal = read_json(folder / "journal.json")
    states, steps = journal["steady_states"], [*journal["run"], *journal["rollbacks"]]
    assert (done.returncode, journal["status"], journal["deviated"]) == (1, "completed", True), done.stderr
    assert (states["before"]["steady_state_met"], states["after"]["steady_state_met"]) == (True, False)
    assert {step["status"] for step in steps} == {"succeeded"}
    assert [step["output"]["verdict"] for step in steps if step["output"]] == ["broken", "healthy"]
    assert is_going(kube, journal["experiment"]["configuration"]["namespace"])
