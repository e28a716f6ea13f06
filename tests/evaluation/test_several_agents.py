"""More than one --agent, and --name."""

import shutil

import pytest

from kubedrill import api
from kubedrill.agent.agents import find_agents
from kubedrill.agent.equipment import Equipment
from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.evaluation.runs import open_budget
from kubedrill.formats.run import load_run
from kubedrill.workflows import drilling, generating
from kubedrill.workflows.outcomes import Completed, Outcome
from kubedrill.workflows.several_agents import made_ready
from tests.support import by_scenario, read_json
from tests.support.runs import QUOTA, answering, made_run

sandboxed = pytest.mark.sandbox
RIGHT, IDLE = ["--agent", f"cmd:{answering(QUOTA)}"], ["--agent", "cmd:true"]
NAMES = ["--name", "right", "--name", " idle  one "]


@pytest.fixture
def evaluate(invoke, recording):
    incident = by_scenario(recording)["quota-exhaustion"]
    return lambda *options, **more: invoke("eval", incident, "--repeats", 1, "--out", "run", *options, **more)


def standings(run):
    return {one["agent"]: one["mean_score"] for one in read_json(run / "results.json")["agents"]}


def stored(run):
    return {path: path.read_bytes() for path in run.rglob("trial.json")}


@sandboxed
def test_eval_runs_each_and_every_command_opens_the_folder(invoke, evaluate, recording, tmp_path):
    run = tmp_path / "run"
    assert "right against idle one: +1.00" in evaluate(*RIGHT, *IDLE, *NAMES).out
    assert standings(run) == {"right": 1, "idle one": 0}
    own = {name: folder for folder in run.glob("by-agent/*") for name in standings(folder)}
    assert [one.agent for one in api.load_results([run, own["right"]]).agents] == ["right", "idle one"]
    assert "idle one against right" in invoke("report", run, "--baseline", own["right"], expect=3).out
    assert "several agents" in invoke("report", own["right"], "--baseline", run, expect=2).err
    assert "2 trials, of which 0 changed" in invoke("rescore", run, "--truths", recording).err

    before = stored(run)
    evaluate(*IDLE, *RIGHT)
    evaluate(*IDLE, "--name", "renamed")
    assert stored(run) == before
    assert standings(run) == {"right": 1, "renamed": 0}


@sandboxed
def test_an_agent_joins_a_run_that_another_began_alone(evaluate, tmp_path):
    evaluate(*IDLE)
    before = stored(tmp_path / "run")
    assert "time_limit" in evaluate(*RIGHT, *IDLE, "--time-limit", 5, expect=2).err
    assert not (tmp_path / "run/by-agent").exists()
    evaluate(*RIGHT, *IDLE, *NAMES)
    assert standings(tmp_path / "run") == {"right": 1, "idle one": 0}
    assert len(stored(tmp_path / "run").items() - before.items()) == 1


@sandboxed
def test_max_cost_is_for_all_of_them_together(evaluate, tmp_path):
    spend = """cmd:echo '{"input_tokens": 1000000, "output_tokens": 0}' >agent_usage.json # """
    agents = ["--agent", spend + "a", "--agent", spend + "b", "--name", "a", "--name", "b", "--price", "1/1"]
    assert "b: stopped early" in evaluate(*agents, "--max-cost", 1, expect=1).err
    assert len(stored(tmp_path / "run")) == 1
    evaluate(*agents, "--max-cost", 2)
    assert standings(tmp_path / "run") == {"a": 0, "b": 0}


@sandboxed
def test_run_plays_once_for_all_of_them(invoke, recording, tmp_path, monkeypatch):
    """The cluster is left out: a recorded incident stands for the one that is played."""
    plays = []

    def play(_provider, draws, config, _report):
        plays.append(len(draws))
        source = by_scenario(recording)["quota-exhaustion"]
        folder = shutil.copytree(source, config.out / "incidents" / source.name)
        return Completed(config.out, [Outcome("s", 1, "certified", "", folder)], failure="one was refused")

    monkeypatch.setattr(generating, "provider_for", lambda *_: Embedded())
    monkeypatch.setattr(generating, "_play", play)
    printed = invoke(
        "run", "--suite", "Smoke-1", *RIGHT, *IDLE, *NAMES, "--repeats", 1, "--out", "run", expect=1
    )
    assert "one was refused" in printed.err
    assert (plays, standings(tmp_path / "run")) == ([8], {"right": 1, "idle one": 0})
    assert [read_json(file)["suite"] for file in tmp_path.glob("run/by-agent/*/run.json")] == ["smoke-1"] * 2


def test_drill_holds_the_same_plans_for_each_even_if_one_fails(invoke, tmp_path, monkeypatch):
    held = []

    def drill_agent(drills, out, _report, *, agent, **_):
        held.append([one.id for one in drills.draws])
        results = api.load_results(made_run(out, [[1]], agent.name))
        return Completed(out, [], results, "it broke" if len(held) == 1 else None)

    monkeypatch.setattr(drilling.providers, "usable", lambda _: Embedded())
    monkeypatch.setattr(drilling, "drill_agent", drill_agent)
    printed = invoke(
        "drill", "--cluster", "embedded", "--agent", "cmd:a", "--agent", "cmd:b", "--out", "run", expect=1
    )
    assert "cmd:a: it broke" in printed.err
    assert held == [held[0]] * 2
    assert set(standings(tmp_path / "run")) == {"cmd:a", "cmd:b"}


def test_each_kind_of_agent_takes_its_own_options():
    equipment = Equipment.gather([], None, ["PATH"], [])
    names, options = ["triage", "cmd:x", "llm:m"], {"base_url": "http://127.0.0.1:1/v1", "max_turns": 5}
    agents = find_agents(names, equipment=equipment, time_limit=9, **options)
    assert [(one.settings.max_turns, one.settings.variables, one.settings.time_limit) for one in agents] == [
        (None, [], 9),
        (None, ["PATH"], 9),
        (5, [], 9),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([*IDLE, "--agent", " CMD: true"], "is given twice"),
        ([*IDLE, "--agent", "triage", "--max-turns", 5], "are for llm: agents"),
        ([*IDLE, *RIGHT, "--name", "a"], "one --name for each --agent"),
        ([*IDLE, "--name", "a", "--name", "b"], "one --name for each --agent"),
        ([*IDLE, *RIGHT, "--name", "a", "--name", "a "], "the same --name"),
        (["--name", ""], "--name is 1 to 60"),
        (["--name", "\x1b[2J"], "--name is 1 to 60"),
    ],
)
def test_a_wrong_call_is_refused_before_any_agent_runs(evaluate, tmp_path, options, message):
    assert message in evaluate(*options, expect=2).err
    assert list(tmp_path.iterdir()) == []


def test_a_cap_needs_a_price_only_for_a_model_that_the_table_lacks(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    known, own = (api.make_agent(f"llm:{model}", display_name=model) for model in ("gpt-5", "our-own"))
    assert open_budget(tmp_path, known, 1)
    with pytest.raises(api.BadInput, match=r"needs --price.*no price for llm:our-own"):
        made_ready([known, own], tmp_path, 1)


def test_a_run_that_was_begun_through_chat_resumes_there_under_any_name(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    begun = api.make_agent("llm:gpt-5", api="chat").settings
    load_run(made_run(tmp_path, [[1]])).model_copy(update={"settings": begun}).save(tmp_path)
    today = api.make_agent("llm:gpt-5", display_name="ours")
    (agent,) = made_ready([today], tmp_path, None)
    assert (today.settings.api, agent.settings) == ("responses", begun.model_copy(update={"name": "ours"}))
