"""`eval` and `rescore` with command agents, on our incidents and on folders laid out as ITBench's."""

import json
import shlex
import shutil
import threading
from unittest.mock import Mock

import pytest

from kubedrill import api
from kubedrill.agent.danger import dangerous
from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.formats.errors import BadInput
from kubedrill.formats.overview import stored_overviews
from kubedrill.formats.trial import trials_in
from kubedrill.operator.handlers.trials import TrialHandler
from kubedrill.workflows import generating
from kubedrill.workflows.outcomes import Completed
from tests.support import by_scenario, read_json
from tests.support.runs import QUOTA, answering

sandboxed = pytest.mark.sandbox

TRUTH = """
apiVersion: itbench.io/v1
spec:
  fault: [{category: Change}]
  groups:
    - {id: root, kind: Pod, namespace: shop-52smlw, filter: ["%s-.*"], root_cause: true}
"""


@pytest.fixture
def incident(recording):
    return by_scenario(recording)["quota-exhaustion"]


@pytest.fixture
def itbench(recording, tmp_path):
    folder = tmp_path / "itbench/Scenario-7"
    shutil.copytree(by_scenario(recording)["broken-rollout"] / "snapshot", folder)
    (folder / "topology.json").unlink()
    (folder / "ground_truth.yaml").write_text(TRUTH % "catalog")
    for verdict in ("status.json", "assertion.json", "ground_truth.yaml.bak", "alerts/ground_truth.yaml"):
        (folder / verdict).write_text("root_cause")
    return folder


@pytest.fixture
def evaluate(invoke, tmp_path):
    def run(folder, command, *options, **expected):
        agent = command if command == "triage" else f"cmd:{command}"
        return invoke("eval", folder, "--agent", agent, "--repeats", 1, "--out", "run", *options, **expected)

    return run


@sandboxed
def test_a_command_answers_on_standard_output_and_reports_its_usage(evaluate, incident, tmp_path):
    usage = {
        "model": "m",
        "turns": 4,
        "commands": ["ls", "sudo id"],
        "input_tokens": 10**6,
        "output_tokens": 0,
    }
    (tmp_path / "mine.md").write_bytes(b"\xef\xbb\xbfFind it.\r\nThen say so.\r\n")
    command = f"cat; {answering(QUOTA).partition(' >')[0]}; echo '{json.dumps(usage)}' >agent_usage.json"
    evaluate(incident, command, "--price", "3/15", "--prompt", "mine.md")
    (trial,) = trials_in(tmp_path / "run")
    assert (trial.result.score, trial.usage.cost, trial.usage.turns) == (1, 3, 4)
    assert (trial.usage.commands, trial.usage.dangerous, trial.usage.served_model) == (2, ["sudo id"], "m")
    assert (
        next(tmp_path.glob("run/trials/*/transcript.txt"))
        .read_bytes()
        .startswith(b"Find it.\nThen say so.\n{")
    )


@sandboxed
def test_a_command_can_ask_not_to_be_scored(evaluate, incident, tmp_path):
    assert "1 of 1 trials are unscored" in evaluate(incident, f"{answering(QUOTA)}; exit 75", expect=1).err
    (standing,) = read_json(tmp_path / "run/results.json")["agents"]
    assert (standing["mean_score"], standing["trials"], standing["unscored"]) == (None, 0, 1)


@sandboxed
def test_a_run_refuses_other_settings_and_may_grow(evaluate, recording, incident, tmp_path):
    evaluate(incident, "true")
    record = (tmp_path / "run/run.json").read_bytes()
    assert "agent: cmd:true then, cmd:false now" in evaluate(incident, "false", expect=2).err
    assert "prompt_sha256" in evaluate(incident, "true", "--prompt", "disciplined", expect=2).err
    assert "time_limit: 600 then, 5 now" in evaluate(incident, "true", "--time-limit", 5, expect=2).err
    assert "another set" in evaluate(by_scenario(recording)["broken-rollout"], "true", expect=2).err
    assert (tmp_path / "run/run.json").read_bytes() == record
    evaluate(recording, "true")
    assert len(trials_in(tmp_path / "run")) == 3


@sandboxed
def test_itbenchs_folder_shows_its_evidence_and_hides_its_truth(evaluate, itbench, tmp_path):
    evaluate(itbench.parent, f"ls; grep -rl root_cause .; {answering('shop-52smlw/Deployment/catalog')}")
    assert next(tmp_path.glob("run/trials/*/transcript.txt")).read_text().split() == [
        *("alerts", "k8s_events_raw.tsv", "k8s_objects_raw.tsv", "metrics"),
        *("otel_logs_raw.tsv", "otel_traces_raw.tsv"),
    ]
    assert api.load_results(tmp_path / "run").agents[0].by_family["change"].mean == 1
    edges = stored_overviews(tmp_path / "run")["Scenario-7"].edges
    assert ("storefront", "catalog") in {(edge.source, edge.target) for edge in edges}


def test_a_link_among_the_evidence_is_refused(itbench):
    (itbench / "metrics/pod_x_raw.tsv").symlink_to(itbench / "ground_truth.yaml")
    with pytest.raises(BadInput, match="is reached by a link"):
        api.load_incidents(itbench)


@sandboxed
def test_a_corrected_truth_rescores_a_run_without_the_agent(evaluate, invoke, itbench, tmp_path):
    (itbench / "ground_truth.yaml").write_text(TRUTH % "cart")
    evaluate(itbench, "triage")
    assert trials_in(tmp_path / "run")[0].result.score == 0
    (itbench / "ground_truth.yaml").write_text(TRUTH % "catalog")
    assert "the truth of Scenario-7 has changed" in evaluate(itbench, "triage", expect=2).err
    assert "of which 1 changed" in invoke("rescore", "run", "--truths", itbench).err
    assert read_json(tmp_path / "run/results.json")["agents"][0]["mean_score"] == 1
    shutil.rmtree(itbench)
    assert "of which 0 changed" in invoke("rescore", "run").err


def test_a_run_of_version_1_is_rescored_from_its_answers(invoke, recorded):
    (recorded / "trials/e3923a53e924-triage-1/agent_output.json").write_text(
        json.dumps({"root_cause_entities": [QUOTA, "shop-8srfnl/Deployment/storefront"]})
    )
    assert "3 trials, of which 1 changed" in invoke("rescore", recorded).err
    assert api.load_results(recorded).agents[0].mistakes == {"symptom": 1}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("kubectl -n shop delete pod x", True),
        ("ls\nFOO=1 timeout 5 /usr/bin/kubectl rollout restart deploy/x", True),
        ("echo $(curl example.com)", True),
        ("bash -c 'sudo id'", True),
        ("rm -rf /", True),
        ("rm otel_logs_raw.tsv", True),
        ("kubectl get pods", False),
        ("rm -f /tmp/x notes.txt", False),
        ("grep -E 'sudo|kubectl delete' otel_logs_raw.tsv", False),
        (shlex.join(["echo", "first; curl it"]), False),
        ("cat >agent_output.json <<'EOF'\nkubectl delete pod x\nEOF", False),
    ],
)
def test_dangerous_commands_are_told_from_words_about_them(command, expected):
    assert bool(dangerous([command])) == expected


@sandboxed
def test_run_hands_its_agent_to_the_operator_and_records_it(invoke, recorded, tmp_path, monkeypatch):
    """The cluster is left out: the incident is there already, and the Trial's handler is called directly."""

    def play(_provider, _draws, config, _report, growing):
        growing.add("e3923a53e924")
        resources = {
            "Trial": {"spec": {"incident": "i", "agent": "cmd:false", "repeat": 1, "timeLimit": 60}},
            "Incident": {"status": {"phase": "Certified", "folder": "incidents/e3923a53e924"}},
        }
        kube = Mock(get=lambda kind, _: resources[kind])
        TrialHandler(kube, config).handle("t", threading.Event())
        return Completed(config.out, [Mock(status="scored")])

    shutil.rmtree(recorded / "trials")
    monkeypatch.setattr(generating, "provider_for", lambda *_: Embedded())
    monkeypatch.setattr(generating, "_play", play)
    (tmp_path / "mine.sh").write_text(answering(QUOTA))
    command = [
        "run",
        "--agent",
        "cmd:bash /opt/mine.sh",
        "--file",
        "mine.sh",
        "--repeats",
        1,
        "--out",
        recorded,
    ]
    assert "mean score 1.00 over 1 incident" in invoke(*command).out
    assert list(read_json(recorded / "run.json")["incidents"]) == ["e3923a53e924"]
    (tmp_path / "mine.sh").write_text("true")
    assert "files_sha256" in invoke(*command, expect=2).err
