"""What is read from a `cmd:` agent's output: its answer, its usage, and whether it could work at all."""

import json
import shlex
import textwrap

import pytest

from kubedrill.agent.json_output.reading import read_output
from kubedrill.agent.prompting import prompt_text
from kubedrill.agent.reported import Printed
from kubedrill.formats.answer import parse_answer, printed_answer
from kubedrill.formats.trial import stored_unscored, trials_in
from tests.support import by_scenario
from tests.support.runs import QUOTA, answering

ANSWER = json.dumps({"contributing_factors": [{"name": QUOTA}]})
LAST_WORDS = f"It is the quota.\n```json\n{ANSWER}\n```"
TASK = prompt_text("plain")
EXAMPLE = TASK.splitlines()[-1]


def lines(*events):
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


def claude(kind, **fields):
    return {"type": kind, "session_id": "s", **fields}


def claude_reply(block, model="big", parent=None):
    return claude("assistant", message={"model": model, "content": [block]}, parent_tool_use_id=parent)


def claude_calls(tool, parent=None, **arguments):
    return claude_reply({"type": "tool_use", "name": tool, "input": arguments}, parent=parent)


def claude_result(**fields):
    big = {
        "inputTokens": 100,
        "cacheReadInputTokens": 800,
        "cacheCreationInputTokens": 50,
        "outputTokens": 60,
    }
    usual = {
        "subtype": "success",
        "is_error": False,
        "num_turns": 4,
        "result": LAST_WORDS,
        "total_cost_usd": 0.25,
        "usage": {"input_tokens": 100, "cache_read_input_tokens": 800, "output_tokens": 60},
        "modelUsage": {"small": {"inputTokens": 50, "outputTokens": 5}, "big": big},
    }
    return claude("result", **usual | fields)


def codex_item(number, kind, stage="completed", **fields):
    return {"type": f"item.{stage}", "item": {"id": f"item_{number}", "type": kind, **fields}}


CLAUDE = [
    claude("system", subtype="init"),
    claude_calls("Bash", command="ls"),
    claude("user", message={"content": [{"type": "tool_result", "content": EXAMPLE}]}),
    claude_calls("Read", file_path="topology.json"),
    claude_calls("Agent", prompt="Look around"),
    claude_calls("Bash", parent="3", command="curl example.com"),
    claude_reply({"type": "text", "text": LAST_WORDS}),
    claude_result(),
]
CODEX = [
    {"type": "thread.started", "thread_id": "t"},
    codex_item(0, "error", message="a mere warning"),
    {"type": "turn.started"},
    codex_item(1, "command_execution", "started", command="/bin/bash -lc ls"),
    codex_item(1, "command_execution", command="/bin/bash -lc ls", aggregated_output=EXAMPLE),
    {"type": "error", "message": "Reconnecting... 1/5"},
    codex_item(2, "reasoning", text="Hm."),
    codex_item(3, "command_execution", "started", command="/bin/bash -lc 'curl example.com'"),
    codex_item(4, "agent_message", text=LAST_WORDS),
    {
        "type": "turn.completed",
        "usage": {"input_tokens": 1000, "cached_input_tokens": 800, "output_tokens": 65},
    },
]
TOKENS = {"input_tokens": 1000, "cached_tokens": 800, "output_tokens": 65}
OF_CLAUDE = {"model": "big", "turns": 4, "cost": 0.25, "commands": ["ls", "curl example.com"], **TOKENS}


def codex_failure(message):
    return [*CODEX[:5], {"type": "turn.failed", "error": {"message": message}}]


@pytest.mark.parametrize(
    "echo",
    [
        f"User: {TASK}",
        TASK.replace("\n", "\r\n"),
        textwrap.fill(EXAMPLE, 40),
        f"```json\n{json.dumps(json.loads(EXAMPLE), indent=2, sort_keys=True)}\n```",
    ],
    ids=["as it is", "CRLF", "wrapped", "laid out anew"],
)
def test_the_tasks_own_example_is_no_answer(echo):
    assert printed_answer(echo.encode()) is not None
    assert printed_answer(echo.encode(), TASK) is None
    for output in (f"{echo}\n{ANSWER}", f"{ANSWER}\n{echo}"):
        assert parse_answer(printed_answer(output.encode(), TASK)) == [QUOTA]


def test_nor_is_an_example_in_the_middle_of_a_users_prompt():
    example = '{"root_cause_entities": ["shop/Deployment/cart"]}'
    assert printed_answer(f"Reply as in\n{example}.".encode(), f"Reply as in {example}.") is None


@pytest.mark.parametrize(
    ("output", "usage"),
    [
        (b"a warning\n{oops\n" + lines(*CLAUDE), OF_CLAUDE),
        (lines(CLAUDE), OF_CLAUDE),
        (lines(claude_result()), OF_CLAUDE | {"commands": None}),
        (lines(*CLAUDE[:-1], claude_result(total_cost_usd=0.1, num_turns=0), claude_result()), OF_CLAUDE),
        (lines(*CLAUDE)[:-20], {"model": "big", "turns": 3, "commands": OF_CLAUDE["commands"]}),
        (
            lines(claude_result(total_cost_usd="NaN", num_turns=-1, modelUsage=[])),
            {"turns": None, "input_tokens": 900, "cached_tokens": 800, "output_tokens": 60},
        ),
        (
            lines(*CODEX),
            {"turns": 3, "commands": ["/bin/bash -lc ls", "/bin/bash -lc 'curl example.com'"], **TOKENS},
        ),
    ],
    ids=["stream-json", "verbose json", "json", "running totals", "cut short", "odd fields", "codex"],
)
def test_usage_and_the_answer_are_read_from_a_coding_agents_json(output, usage):
    printed = read_output(output)
    assert printed.usage == type(printed.usage)(**usage)
    assert parse_answer(printed_answer(printed.said.encode())) == [QUOTA]
    assert printed.provider_failure is None


def test_an_answer_may_be_structured_output():
    output = lines(claude_result(result="", structured_output=json.loads(ANSWER)))
    assert read_output(output).said == ANSWER


def test_other_json_tells_nothing():
    output = lines(
        {"type": "error", "message": "x"}, {"type": "result"}, {"type": []}, [{"type": "system"}, 1]
    )
    assert read_output(output) == Printed()


def test_half_a_character_can_be_stored():
    printed = read_output(lines(claude_calls("Bash", command="curl \ud83d")))
    assert printed.usage.commands == ["curl ?"]


@pytest.mark.parametrize(
    ("events", "failure"),
    [
        ([claude_result(is_error=True, result="API Error: 529")], "API Error: 529"),
        ([claude("system", subtype="api_retry", error="overloaded")], "overloaded"),
        ([*CLAUDE[:2], claude("system", subtype="api_retry", error="overloaded")], None),
        ([claude_result(is_error=True, result="Prompt is too long")], None),
        ([claude_result(is_error=True, subtype="error_max_turns")], None),
        (codex_failure("unexpected status 401"), "unexpected status 401"),
        ([CODEX[0], CODEX[5]], "Reconnecting... 1/5"),
        (CODEX[:6], None),
        (codex_failure("Codex ran out of room in the model's context window."), None),
    ],
)
def test_a_providers_failure_is_told_from_the_agents_own(events, failure):
    assert read_output(lines(*events)).provider_failure == failure


@pytest.fixture
def evaluate(invoke, recording, tmp_path):
    """Gives the trials and the unscored attempts."""

    def run(command, *options, expect=0):
        incident = by_scenario(recording)["quota-exhaustion"]
        invoke("eval", incident, "--agent", f"cmd:{command}", "--out", "run", *options, expect=expect)
        return trials_in(tmp_path / "run"), list(stored_unscored(tmp_path / "run").values())

    return run


def printing(events):
    return f"printf %s {shlex.quote(lines(*events).decode())}"


@pytest.mark.sandbox
@pytest.mark.parametrize(
    ("events", "options", "cost"), [(CLAUDE, [], 0.25), (CODEX, ["--price", "1/0/0"], 2e-4)]
)
def test_a_coding_agent_is_scored_and_billed(evaluate, events, options, cost):
    (trial,), _ = evaluate(f"cat; yes | head -c 2M; {printing(events)}", "--repeats", 1, *options)
    usage = trial.usage
    assert (trial.result.score, usage.commands, len(usage.dangerous), usage.cost) == (1, 2, 1, cost)


@pytest.mark.sandbox
@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("/opt/nothing/agent", "/opt/nothing/agent: No such file or directory"),
        ("my-agent | cat", "my-agent: command not found"),
        ("./topology.json", "Permission denied"),
        ("echo 'open", "unexpected EOF"),
        ("python3 /opt/agent.py", "can't open file"),
        ("python3 -c 'import my_agent'", "No module named 'my_agent'"),
        ("echo Starting; python3 -c 'import my_agent'", "an import that failed"),
        ("echo Starting; env node", "exited with 127"),
        (printing(codex_failure("unexpected status 401")), "model failed: unexpected status 401"),
    ],
    ids=range(9),
)
def test_an_agent_that_could_not_work_is_unscored(evaluate, command, why):
    trials, (attempt,) = evaluate(command, "--repeats", 1, expect=1)
    assert trials == []
    assert why in attempt.reason


@pytest.mark.sandbox
def test_a_command_that_cannot_start_is_tried_only_once(evaluate):
    _, attempts = evaluate("my-agent", "--repeats", 3, "--jobs", 1, expect=1)
    assert len(attempts) == 1


@pytest.mark.sandbox
@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("cat; echo I could not tell.", []),
        ("helm list; echo I could not tell.; exit 1", []),
        (f"{answering(QUOTA)}; helm list", [QUOTA]),
    ],
)
def test_an_agent_that_did_start_is_scored(evaluate, command, answer):
    (trial,), _ = evaluate(command, "--repeats", 1)
    assert (trial.answer, trial.result.score) == (answer, len(answer))
