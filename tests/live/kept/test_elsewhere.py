"""Drills for an agent that runs elsewhere: as an MCP client, and through the `on-call` commands."""

import json
import re
import subprocess

import pytest

from kubedrill.formats.trial import stored_unscored, trials_in
from tests.support import drills, eventually, kubedrill, read_json
from tests.support.mcp_client import over_stdio


def mcp_drill(folder):
    with over_stdio("drill", "broken-rollout", "--seed", 14, *drills.PLAIN, "--out", folder) as call:
        namespace, stuck = re.search(
            r"namespace (\S+):\n.*RolloutStuck: Deployment (\S+)", call("page"), re.S
        ).groups()
        call("promql", query="ALERTS")
        call("logs", name="deployment/gateway", tail=1)
        call("traces", service="gateway", limit=1)
        call("kubectl", arguments=f"rollout undo deployment/{stuck}")
        call("submit", causes=[f"{namespace}/Deployment/{stuck}"])
    return folder, "\n".join(call.heard)


def on_call(*arguments, **options):
    done = kubedrill("on-call", *arguments, **options)
    return json.loads(done.stdout) if done.stdout else done.stderr


@pytest.mark.outcome_of(play=mcp_drill)
def test_an_mcp_client_repairs_a_drill(outcome):
    folder, heard = outcome
    (trial,) = trials_in(folder)
    assert (trial.agent, trial.result.score, trial.drill.repaired) == ("mcp", 1, True)
    for text in ('alertname="RolloutStuck"', "before the newest  gateway: ", "rolled back", "is closed"):
        assert text in heard
    assert "broken-rollout" not in heard


@pytest.mark.slow
def test_the_commands_start_a_drill_take_its_cause_and_finish_it(tmp_path):
    start = ["start", "broken-rollout", "--seed", 15, "--count", 3, *drills.PLAIN, "--out", tmp_path]
    started = kubedrill("on-call", *start)
    page = json.loads(started.stdout)
    assert "broken-rollout" not in started.stdout + started.stderr
    assert on_call("status") == page
    second = on_call(*start)
    assert second["namespace"] != page["namespace"]
    mine = ["--id", page["id"]]
    stuck = page["alerts"][0]["labels"]["deployment"]
    repair = f". {page['env_file']}; promql up && kubectl rollout undo deployment/{stuck}"
    subprocess.run(["bash", "-c", repair], check=True)
    assert "KIND/NAME" in on_call("cause", stuck, *mine, expect=2)
    assert on_call("cause", f"Deploy/{stuck}", *mine)["causes"] == [f"{page['namespace']}/Deployment/{stuck}"]
    grade = on_call("finish", *mine)
    assert (grade["score"], grade["repaired"], grade["remaining"]) == (1, True, 2)
    assert read_json(tmp_path / "results.json")["agents"][0]["agent"] == "on-call"

    assert on_call("cancel")["state"] == "cancelled"
    assert (len(trials_in(tmp_path)), len(stored_unscored(tmp_path))) == (1, 1)
    assert "no drill is open" in on_call("status", expect=2)


@pytest.mark.slow
def test_a_drill_that_is_left_alone_ends_at_its_time_limit(tmp_path):
    on_call("start", "broken-rollout", *drills.PLAIN, "--read-only", "--time-limit", 1, "--out", tmp_path)
    eventually(lambda: on_call("status")["state"], "ended")
    grade = on_call("finish")
    assert (grade["score"], grade["limit_hit"]) == (0, "it ran for more than 1 s")
