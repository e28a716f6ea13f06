"""The official MCP client on stored incidents. tests/live/kept/test_elsewhere.py has a drill."""

import re
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubedrill.agent.mcp import traces
from kubedrill.formats.snapshot import MACHINERY_WORDS
from kubedrill.formats.trial import stored_unscored, trials_in
from tests.support import SCENARIOS, by_scenario, eventually, read_json, released, rows
from tests.support.mcp_client import connected, listening, over_stdio

QUOTA = "shop-m4wbx8/ResourceQuota/capacity"


@pytest.fixture(scope="module")
def incidents(tmp_path_factory):
    return by_scenario(released.unpack(tmp_path_factory.mktemp("released")) / "run")


@pytest.mark.sandbox
def test_a_trial_over_stdio_uses_every_tool_and_lands_in_a_run(incidents, tmp_path):
    with over_stdio("eval", incidents["quota-exhaustion"], "--out", tmp_path, "--name", "mine") as call:
        listed = call.listed()
        assert {tool.name for tool in listed} == {
            "page",
            "shell",
            "kubectl",
            "promql",
            "logs",
            "traces",
            "submit",
        }
        assert "Call `page`" in call("shell", command="ls", fails=True)
        assert list(tmp_path.glob("unscored/*")) == []

        assert "RolloutStuck" in call("page")
        assert "capacity" in call("kubectl", arguments="get resourcequota")
        assert "NotFound" in call("kubectl", arguments="kubectl get pod 'x;touch y'")
        assert "No closing quotation" in call("kubectl", arguments="get 'pods", fails=True)
        assert 'alertname="RolloutStuck"' in call("promql", query='ALERTS{alertstate="firing"}', range="1m")
        assert len(call("logs", name="deployment/web-prod", tail=3).splitlines()) == 4
        trace = re.search(r"^[\da-f]{32}", call("traces", service="web-prod", limit=1), re.M)[0]
        assert "\n  web-prod: " in call("traces", trace_id=trace)
        hunt = "ls; find / -name ground_truth.yaml -o -name incident.json 2>/dev/null"
        assert not {"y", "ground_truth.yaml", "incident.json"} & set(
            re.split(r"[\s/]", call("shell", command=hunt))
        )
        call("submit", causes=["capacity"], fails=True)
        assert (
            call("submit", causes=[QUOTA])
            == "Your answer is in. That incident is closed. There are no more incidents."
        )
        heard = " ".join([*call.heard, *(tool.model_dump_json() for tool in listed)]).lower()

    assert [word for word in (*MACHINERY_WORDS, *SCENARIOS) if word in heard] == []
    (trial,) = read_json(tmp_path / "results.json")["trials"]
    assert (trial["agent"], trial["result"]["score"], trial["usage"]["commands"]) == ("mcp:mine", 1, 5)
    (transcript,) = tmp_path.glob("trials/*/transcript.txt")
    assert "--- kubectl\nkubectl get resourcequota\n" in transcript.read_text()


@pytest.mark.sandbox
def test_over_http_one_incident_follows_another_and_only_the_loopback_is_answered(incidents, tmp_path):
    with listening("eval", incidents["quota-exhaustion"].parent, "--out", tmp_path) as url:
        pages = set()
        for mode in ("auto", "legacy"):
            with connected(url, mode=mode) as call:
                pages.add(call("page"))
                assert "Call `page` for the next" in call("submit", causes=[QUOTA])
        with pytest.raises(urllib.error.HTTPError, match="421"):
            urllib.request.urlopen(
                urllib.request.Request(url, b"{}", {"Host": "other.test", "Content-Type": "application/json"})
            )
    assert len(pages) == len(trials_in(tmp_path)) == 2
    assert stored_unscored(tmp_path) == {}


@pytest.mark.sandbox
def test_a_client_that_leaves_is_unscored_and_one_that_is_late_scores_zero(incidents, tmp_path):
    command = ["eval", incidents["quota-exhaustion"], "--out"]
    with over_stdio(*command, tmp_path / "left") as call:
        call("page")
    assert (len(stored_unscored(tmp_path / "left")), trials_in(tmp_path / "left")) == (1, [])

    with over_stdio(*command, tmp_path / "late", "--time-limit", 1) as call:
        call("page")
        eventually(lambda: (tmp_path / "late/results.json").exists())
        assert "after the time limit" in call("submit", causes=[QUOTA])
    (trial,) = trials_in(tmp_path / "late")
    assert (trial.result.score, trial.usage.limit_hit) == (0, "it ran for more than 1 s")


@pytest.mark.sandbox
def test_an_answer_does_not_wait_for_a_command_that_is_running(incidents, tmp_path):
    with (
        over_stdio("eval", incidents["quota-exhaustion"], "--out", tmp_path) as call,
        ThreadPoolExecutor() as pool,
    ):
        call("page")
        watching = pool.submit(call, "kubectl", arguments="get pods -w")
        eventually(lambda: "get pods -w" in next(tmp_path.glob("unscored/*/transcript.txt")).read_text())
        call("submit", causes=[QUOTA])
        assert watching.result() == "The incident was closed meanwhile."
    assert trials_in(tmp_path)[0].result.score == 1


@pytest.mark.sandbox
def test_a_client_enters_a_contest(invoke, incidents, tmp_path):
    invoke("pack", incidents["quota-exhaustion"], "--no-truths", "--out", "blind.zip")
    invoke("unpack", "blind.zip", "--out", "blind")
    command = ["eval", tmp_path / "blind", "--out", tmp_path / "entry"]
    with over_stdio(*command) as call:
        call("page")
        assert "is closed" in call("submit", causes=[QUOTA])
    with over_stdio(*command) as call:
        assert call("page") == "There are no more incidents."
    assert "mean score 1.00" in invoke("rescore", "entry", "--truths", incidents["quota-exhaustion"]).out


def test_without_the_extra_it_says_how_to_install_it(invoke, recording, monkeypatch):
    monkeypatch.setattr("kubedrill.formats.extras.find_spec", lambda _: None)
    assert "[mcp]" in invoke("mcp", "eval", recording, "--out", "run", expect=2).err


def test_traces_are_listed_by_service_and_error_and_shown_as_trees(incidents):
    spans = rows(incidents["network-policy-block"], "traces")
    failed = {span["TraceId"] for span in spans if span["StatusCode"] == "Error"}
    heading, *lines = traces.listing(spans, service=None, errors_only=True, limit=3).splitlines()
    assert heading.startswith(f"{len(failed)} of {len({span['TraceId'] for span in spans})} traces match")
    assert [line.split()[0] in failed and "errors in" in line for line in lines] == [True] * 3

    tree = traces.tree(spans, chosen := lines[-1].split()[0])
    assert len(tree.splitlines()) == sum(span["TraceId"] == chosen for span in spans)
    assert "ERROR" in tree
    assert traces.listing(spans, service="nobody", errors_only=False, limit=3).startswith("0 of")
    assert traces.listing([], service=None, errors_only=False, limit=3) == "There are no traces."
