"""Commands that need no cluster, and bad input, which must be turned away before one starts."""

import json
import os

import pytest

from kubedrill.cluster.embedded import layout, requirements
from kubedrill.cluster.embedded.provider import Embedded
from tests.support import CHECKOUT, SCENARIOS, by_scenario

EVAL = ("eval", ".", "--out", "run")


@pytest.fixture
def call(monkeypatch, invoke, tmp_path):
    monkeypatch.setenv("KUBEDRILL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")  # So that `auto` means embedded.
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setattr(Embedded, "start", lambda *_, **__: pytest.fail("a cluster was started"))

    def run(*arguments, expect=0):
        printed = invoke(*arguments, expect=expect)
        return printed.err if expect else printed.out

    return run


def test_scenarios_are_listed(call):
    names = [entry["name"] for entry in json.loads(call("scenarios", "--json"))]
    folders = ("scenarios", "scenarios/expert")
    assert names == [
        name for one in folders for name in sorted(p.stem for p in CHECKOUT.glob(f"{one}/*.yaml"))
    ]
    assert sorted(line.split()[0] for line in call("scenarios").splitlines() if line[0] != " ") == sorted(
        names
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "quota-exhaustio"], "Did you mean quota-exhaustion?"),
        (["run", "gone.yaml"], "cannot read gone.yaml: No such file"),
        (["run", "."], "holds no incidents"),
        (["run", ".", "--seed", "1"], "replayed as it was planned"),
        (["run", "--window", "10"], "--window is a time from 30s to 30m"),
        (["run", "--window", "31m"], "--window is a time from 30s to 30m"),
        (["prove", "slow-relase"], "Did you mean slow-release?"),
        (["run", "broken-rollout", "--agent", "triag"], "Did you mean triage?"),
        (["run", "broken-rollout", "--agent", "cmd: "], "needs a command"),
        (["run", "--repeats", "0"], "repeats"),
        ([*EVAL, "--agent", "llm:"], "needs a model"),
        ([*EVAL, "--agent", "llm:m"], "set OPENAI_API_KEY"),
        ([*EVAL, "--agent", "llm:m", "--base-url", "localhost:8080"], "is not a URL"),
        ([*EVAL, "--agent", "llm:m", "--base-url", "http://me:secret@localhost"], "no login or query"),
        ([*EVAL, "--agent", "llm:m", "--model-option", "temperature"], "is not NAME=VALUE"),
        ([*EVAL, "--agent", "llm:m", "--model-option", "reasoning={effort: 1}"], "is not valid JSON"),
        ([*EVAL, "--agent", "llm:m", "--model-option", "stream=true"], "cannot set stream"),
        ([*EVAL, "--max-turns", "5"], "are for llm: agents"),
        ([*EVAL, "--price", "1,25/10"], "with decimal points"),
        ([*EVAL, "--allow-host", "localhost"], "are for cmd: agents"),
        ([*EVAL, "--agent", "cmd:x", "--allow-host", "*.example.com"], "is not HOST"),
        ([*EVAL, "--agent", "cmd:x", "--env", "A=b"], "name alone"),
        ([*EVAL, "--agent", "cmd:x", "--env", "OPENAI_API_KEY"], "is not set"),
        ([*EVAL, "--agent", "cmd:x", "--file", "gone"], "does not exist"),
        ([*EVAL, "--price", "3"], "INPUT/OUTPUT"),
        ([*EVAL, "--prompt", "disiplined"], "Did you mean disciplined?"),
        (["eval", ".", "--out", "run"], "holds no incidents"),
        (["report", "."], "holds no trials"),
        (["score", "gone.yaml", "gone.json"], "cannot read gone.yaml"),
    ],
)
def test_bad_input(call, tmp_path, arguments, message):
    assert message in call(*arguments, expect=2)
    assert list(tmp_path.iterdir()) == []


def test_an_invalid_scenario_file(call, tmp_path):
    (tmp_path / "mine.yaml").write_text("version: 1\nname: Not A Name\n")
    printed = call("run", "mine.yaml", expect=2)
    assert "mine.yaml is not valid" in printed
    assert "fault: Field required" in printed


@pytest.mark.parametrize(
    ("folder", "reason"), [("file", "it is not a folder"), ("file/below", "Not a directory")]
)
def test_an_unwritable_folder(call, tmp_path, monkeypatch, folder, reason):
    monkeypatch.setattr(requirements, "checks", list)
    (tmp_path / "file").touch()
    assert f"cannot write to {folder}: {reason}" in call("run", "broken-rollout", "--out", folder, expect=2)


def test_a_missing_tool(call, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.setattr(layout, "SYSTEM_PATH", "/nowhere")
    assert "nft not found; install the system package: apt-get install nftables" in call(
        "cluster", "up", expect=2
    )


def test_neither_root_nor_the_programs_for_a_user_namespace(call, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.setattr(layout, "SYSTEM_PATH", "/nowhere")
    assert "uidmap, or run it with sudo" in call("run", "broken-rollout", expect=2)


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_stored_trial_is_scored_as_it_was(call, recording, name):
    incident = by_scenario(recording)[name]
    trial = recording / f"trials/{incident.name}-triage-1"
    scored = json.loads(call("score", incident / "ground_truth.yaml", trial / "agent_output.json", "--json"))
    assert scored.items() >= json.loads((trial / "trial.json").read_text())["result"].items()


def test_an_unreadable_answer_scores_zero_with_its_reason(call, recording, tmp_path):
    (tmp_path / "answer.json").write_text("It was the quota.")
    printed = call("score", by_scenario(recording)["quota-exhaustion"] / "ground_truth.yaml", "answer.json")
    assert "score   0.00\nreason  answer.json is not JSON" in printed


def test_a_stored_run_is_reported(call, recording, tmp_path):
    assert "triage: mean score 1.00 over 3 incidents" in call("report", recording, "--out", "page.html")
    assert all(name in (tmp_path / "page.html").read_text() for name in SCENARIOS)


def test_an_agents_files_may_hold_no_truth(call, recording):
    assert "an agent may see no truth" in call(*EVAL, "--agent", "cmd:x", "--file", recording, expect=2)


def test_an_altered_incident_is_not_evaluated(call, recorded):
    (by_scenario(recorded)["broken-rollout"] / "snapshot/topology.json").write_text("{}")
    assert "snapshot/topology.json differs" in call("eval", recorded, "--out", "again", expect=2)


def test_an_incidents_id_cannot_lead_out_of_the_run(call, recorded):
    record = by_scenario(recorded)["broken-rollout"] / "incident.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"id": "../../elsewhere"}))
    assert "id: String should match" in call("eval", recorded, "--out", "again", expect=2)


@pytest.mark.sandbox
def test_verbose_logs_each_step_before_or_after_the_command(invoke, recording):
    command = ["eval", recording, "--agent", "cmd:true", "--repeats", 1, "--out"]
    step = "kubedrill.evaluation.trial: beginning the trial"
    assert step not in invoke(*command, "quiet").err
    assert step in invoke("-v", *command, "before").err
    assert step in invoke(*command, "after", "--verbose").err


def test_a_scenario_is_checked_with_no_cluster(invoke, tmp_path):
    said = invoke("prove", "scaled-to-zero", "--difficulty", "easy", "--plays", 0)
    assert "a plan for each of 30 seeds" in said.err
    assert "Proven" not in said.out
    assert list(tmp_path.iterdir()) == []
