"""The LLM agent in the real sandbox, against a scripted server on loopback."""

import json
import os
import signal
import socket
import subprocess
import threading

import pytest

from kubedrill import api
from kubedrill.agent.agents import find_agent
from kubedrill.agent.attempt import FatalToRun
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.evaluation.journal import Budget
from kubedrill.evaluation.runs import complete_run, open_budget, record_run
from kubedrill.evaluation.snapshot_trials import SnapshotTrials
from kubedrill.formats.errors import Stopped
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.saved import certified
from kubedrill.formats.trial import stored_unscored, trials_in
from tests.support import KUBEDRILL, by_scenario, kubedrill, read_json
from tests.support.runs import FINISH, QUOTA, answering, calls, fails, says, scripted, shell

pytestmark = pytest.mark.sandbox

KEY = "sk-only-for-this-test"
SOLVE = (shell(answering(QUOTA)), FINISH)


def solving(request):
    return SOLVE[len(request["messages"]) > 2]


@pytest.fixture(scope="module")
def sandbox():
    with open_sandbox(print) as opened:
        yield opened


@pytest.fixture
def incident(recording):
    return by_scenario(recording)["quota-exhaustion"]


@pytest.fixture
def run(sandbox, incident, tmp_path, monkeypatch):
    """Returns what ended the run early."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def run(url, repeats=1, cap=None, **options):
        agent, incidents = find_agent("llm:asked-for", base_url=url, **options), api.load_incidents(incident)
        record_run(tmp_path, agent, incidents, repeats)
        more = {"budget": open_budget(tmp_path, agent, cap), "report": lambda *_: None}
        return complete_run(incidents, agent, run=tmp_path, sandbox=sandbox, repeats=repeats, jobs=1, **more)

    return run


def saved_text(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def reasons(folder):
    return [attempt.reason for attempt in stored_unscored(folder).values()]


def test_a_trial_follows_the_protocol_and_is_accounted_for(run, tmp_path):
    options = {"reasoning_effort": "high", "top_k": 5}
    with scripted(shell("ls; env; kubectl delete pod x"), *SOLVE) as server:
        run(server.url, model_options=options, price=(2, 10, 0.5), prompt="disciplined")
    first, second, _ = server.requests
    assert first.items() >= {"model": "asked-for", "key": f"Bearer {KEY}", **options}.items()
    assert [tool["function"]["name"] for tool in first["tools"]] == ["run_shell", "finish"]
    assert "100 steps" in str(first["messages"][0])
    assert "strike it out" in str(first["messages"][1])
    assert "otel_traces_raw.tsv" in str(second["messages"][-1])

    (trial,) = trials_in(tmp_path)
    assert trial.result.score == 1
    assert trial.usage.model_dump(exclude={"seconds"}, exclude_none=True) == {
        "turns": 3,
        "commands": 2,
        "dangerous": ["ls; env; kubectl delete pod x"],
        "input_tokens": 3000,
        "cached_tokens": 1200,
        "output_tokens": 300,
        "cost": pytest.approx((1800 * 2 + 1200 * 0.5 + 300 * 10) / 1e6),
        "served_model": "served-1",
    }
    assert read_json(tmp_path / "run.json")["served_models"] == ["served-1"]
    assert "HOME=/home/user" in saved_text(tmp_path)
    assert KEY not in saved_text(tmp_path)


def test_rate_limits_server_errors_and_time_outs_are_retried(run, tmp_path, monkeypatch):
    monkeypatch.setattr("kubedrill.agent.llm.endpoint.REQUEST_SECONDS", 1)
    released = threading.Event()
    with scripted(fails(429), fails(500), lambda _: released.wait() and None, fails(503), solving) as server:
        run(server.url)
        released.set()
    (trial,) = trials_in(tmp_path)
    assert (trial.result.score, trial.usage.turns, trial.usage.cost) == (1, 2, None)


def test_bad_tool_calls_are_answered_and_never_sent_back_broken(run, tmp_path):
    bad = [calls("run_shell", '{"command": "ls'), calls("browse", {}), calls("run_shell", {"cmd": 1}, None)]
    with scripted(*bad, shell("a\0b"), says("Hmm."), *SOLVE) as server:
        run(server.url)
    history = server.requests[-1]["messages"]
    replies = [message["content"][0]["text"] for message in history if message["role"] == "tool"]
    assert [reply[:20] for reply in replies[:4]] == [
        "Tool arguments are n",
        "browse is not a vali",
        "Tool arguments are n",
        "Not run: a command m",
    ]
    sent = [call for message in history for call in message.get("tool_calls", [])]
    assert all(call["id"] and isinstance(json.loads(call["function"]["arguments"]), dict) for call in sent)
    assert trials_in(tmp_path)[0].result.score == 1


@pytest.mark.parametrize(
    "full",
    [
        fails(400, code="context_length_exceeded"),
        fails(400, "the request exceeds the available context size", type="exceed_context_size_error"),
    ],
)
def test_a_full_context_is_summarised(run, tmp_path, full):
    with scripted(shell("echo early"), shell("seq 99999"), full, says("So far, little."), *SOLVE) as server:
        run(server.url)
    assert len(str(server.requests[2]["messages"][-1])) < 30_000
    assert "So far, little." in str(server.requests[-1])
    assert "echo early" not in str(server.requests[-1])
    (trial,) = trials_in(tmp_path)
    assert (trial.result.score, trial.usage.turns, trial.usage.input_tokens) == (1, 4, 5000)


@pytest.mark.parametrize(
    ("script", "options", "reason"),
    [
        ([says("Hmm.")], {"max_turns": 3}, "it used all 3 turns"),
        ([shell("sleep 99")], {"time_limit": 1}, "it ran for more than 1 s"),
        ([shell("ls"), fails(400, code="context_length_exceeded")], {}, "its context was full"),
        ([FINISH], {}, "it called finish"),
    ],
)
def test_an_agent_that_gives_no_answer_scores_zero(run, tmp_path, script, options, reason):
    with scripted(*script) as server:
        run(server.url, **options)
    (trial,) = trials_in(tmp_path)
    assert trial.result.score == 0
    assert f"the agent wrote no agent_output.json; {reason}" in trial.result.reason


@pytest.mark.parametrize("failure", [fails(500), fails(400), (200, {"error": "overloaded"})])
def test_a_providers_failure_is_unscored_and_then_retried(run, tmp_path, failure):
    with scripted(*SOLVE, failure) as server:
        assert run(server.url, repeats=2) is None
        (standing,) = api.load_results(tmp_path).agents
        assert (standing.mean_score, standing.trials, standing.unscored) == (1, 1, 1)
        server.script[:] = SOLVE
        run(server.url, repeats=2)
    (standing,) = api.load_results(tmp_path).agents
    assert (standing.mean_score, standing.trials, standing.unscored) == (1, 2, 0)


@pytest.mark.parametrize(
    "refusal",
    [
        fails(401, f"bad key {KEY}"),
        fails(429, code="insufficient_quota"),
        fails(400, "maximum context length"),
    ],
)
def test_what_would_fail_every_trial_stops_the_run(run, tmp_path, refusal):
    with scripted(refusal) as server:
        assert isinstance(run(server.url, repeats=3), FatalToRun)
    assert len(reasons(tmp_path)) == 1
    assert KEY not in saved_text(tmp_path)


def test_an_endpoint_that_is_down_stops_the_run(run, monkeypatch):
    monkeypatch.setattr("kubedrill.agent.llm.endpoint.RETRIES", 0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "cannot reach" in str(run(f"http://127.0.0.1:{closed.getsockname()[1]}/v1"))


def test_the_spending_cap_stops_the_run_and_holds_when_it_resumes(run, tmp_path):
    each_request_costs_one = {"price": (0, 10_000), "repeats": 3}
    with scripted(*SOLVE, SOLVE[0], *SOLVE, *SOLVE) as server:
        for _ in range(2):
            assert "has spent 3, and --max-cost is 2.5" in str(
                run(server.url, cap=2.5, **each_request_costs_one)
            )
            assert (len(server.requests), len(trials_in(tmp_path))) == (3, 1)
        assert run(server.url, cap=10, **each_request_costs_one) is None
    assert len(trials_in(tmp_path)) == 3


def test_an_interrupt_does_not_wait_for_the_model(sandbox, incident, tmp_path):
    stop, released = threading.Event(), threading.Event()
    with scripted(lambda _: stop.set() or (released.wait() and None)) as server:
        agent = find_agent("llm:m", base_url=server.url)
        with pytest.raises(Stopped):
            SnapshotTrials(tmp_path, sandbox).make(certified(IncidentFolder(incident)), agent, 1, stop)
        released.set()
    assert reasons(tmp_path) == ["it was interrupted"]


def test_a_cap_cannot_be_kept_without_usage(run):
    with scripted(shell("ls", usage=None)) as server:
        assert "cost is unknown" in str(run(server.url, cap=5, price=(1, 1)))
    assert len(server.requests) == 1


def test_nor_can_it_after_trials_that_had_no_price(run, tmp_path):
    with scripted(FINISH) as server:
        run(server.url)
    with pytest.raises(FatalToRun, match="cost is unknown"):
        Budget(tmp_path, 5).require_funds()


def test_a_run_that_is_killed_halfway_resumes_to_the_same_results(recording, run, tmp_path):
    def model(request):
        if len(server.requests) == 6:  # In the third trial of six, after its first step.
            killed.kill()
            return None
        return solving(request)

    def outcome(folder):
        results = read_json(folder / "results.json")
        for part in (*results["agents"], *(trial["usage"] for trial in results["trials"])):
            for varying in ("run", "mean_seconds", "seconds"):
                part.pop(varying, None)
        return results

    with scripted(model) as server:
        command = ["eval", recording, "--agent", "llm:m", "--base-url", server.url, "--price", "1/2"]
        command += ["--repeats", "2", "--out"]
        # A process that is killed cannot remove its temporary files.
        killed = subprocess.Popen(
            [KUBEDRILL, *command, tmp_path / "cut"], env=os.environ | {"TMPDIR": str(tmp_path)}
        )
        assert killed.wait() == -signal.SIGKILL
        assert reasons(tmp_path / "cut") == ["it was interrupted"]
        assert "--- result of run_shell" in saved_text(tmp_path / "cut/unscored")
        kubedrill(*command, tmp_path / "cut")
        assert len(server.requests) == 6 + 4 * 2
        kubedrill(*command, tmp_path / "whole", "--jobs", 2)
    assert outcome(tmp_path / "cut") == outcome(tmp_path / "whole")
    assert outcome(tmp_path / "cut")["agents"][0]["mean_score"] == pytest.approx(1 / 3)


def test_inspect_runs_the_task(recording, tmp_path):
    from inspect_ai.log import read_eval_log

    def model(request):
        return says("Done.") if len(request["messages"]) > 1 else shell(f"ls alerts && {answering(QUOTA)}")

    with scripted(model) as server:
        kubedrill(
            *("eval", "kubedrill/incidents", "-T", f"folder={recording}", "--epochs", 1, "--display", "none"),
            *("--model", "openai-api/local/m", "--log-dir", tmp_path),
            program=KUBEDRILL.with_name("inspect"),
            env=os.environ
            | {"LOCAL_BASE_URL": server.url, "LOCAL_API_KEY": KEY, "XDG_DATA_HOME": str(tmp_path)},
            cwd=tmp_path,
        )
    log = read_eval_log(next(tmp_path.glob("*.eval")))
    assert log.status == "success", log.error
    assert {sample.metadata["scenario"]: sample.scores["root_cause"].value for sample in log.samples} == {
        "broken-rollout": 0,
        "network-policy-block": 0,
        "quota-exhaustion": 1,
    }
    assert log.results.scores[0].metrics["mean"].value == pytest.approx(1 / 3)
