"""The API's functions that need no cluster. tests/live/kept/test_api.py has the others."""

import logging

import pytest

from kubedrill import api
from tests.support import CHECKOUT
from tests.support.runs import QUOTA, answering

RUNBOOK = CHECKOUT / "runbooks/broken-rollout.md"


@pytest.mark.sandbox
def test_evaluate_returns_its_trials_tells_its_progress_and_prints_nothing(recording, tmp_path, capfd):
    agent, events = api.make_agent(f"cmd:{answering(QUOTA)}", time_limit=20), []
    done = api.evaluate(recording, agent=agent, repeats=1, out=tmp_path, progress=events.append)

    assert {one.scenario: one.trial.result.score for one in done.outcomes} == {
        "broken-rollout": 0,
        "network-policy-block": 0,
        "quota-exhaustion": 1,
    }
    assert (done.failure, done.results) == (None, api.load_results(tmp_path))
    assert [(event.done, event.total) for event in events[-3:]] == [(1, 3), (2, 3), (3, 3)]
    assert capfd.readouterr() == ("", "")


@pytest.mark.sandbox
def test_with_no_callback_progress_is_logged(recording, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "kubedrill"):
        api.evaluate(recording, agent="cmd:true", repeats=1, out=tmp_path)
    assert "scored 0.00" in caplog.text


def test_capture_takes_one_file_or_several(tmp_path):
    (log := tmp_path / "cart.log").write_text("2026-03-01T10:01:00Z ERROR the store timed out\n")
    span, told = {"start": "2026-03-01T10:00:00Z", "end": "2026-03-01T10:05:00Z"}, []
    for name, logs in (("one", log), ("several", [str(log)])):
        record = api.capture("shop", logs=logs, out=tmp_path / name, progress=told.append, **span)
        assert record.namespace == "shop"
        assert "the store timed out" in (tmp_path / name / "snapshot/otel_logs_raw.tsv").read_text()
    assert str(told[-1]) == "hidden: nothing"


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (api.generate, {"scenarios": "quota-exhaustoin"}, "quota-exhaustion"),
        (api.generate, {"difficulty": "brutal"}, "one of easy, normal, hard"),
        (api.generate, {"jobs": 0}, "jobs is at least 1"),
        (api.generate, {"count": 1, "cluster": "minikube"}, "unknown cluster provider 'minikube'"),
        (api.drill, {}, "give either runbook or agent"),
        (api.drill, {"runbook": RUNBOOK, "max_cost": 1}, "goes with agent"),
        (api.drill, {"runbook": RUNBOOK, "cluster": api.ClusterOptions(context="prod")}, "kind or embedded"),
        (api.drill, {"agent": api.make_agent("cmd:true")}, 'prompt="live"'),
        (api.evaluate, {"incidents": "nowhere"}, "nowhere"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_made(tmp_path, function, arguments, message):
    with pytest.raises(api.BadInput, match=message):
        function(out=tmp_path / "out", **arguments)
    assert list(tmp_path.iterdir()) == []
