"""Each API, through its official SDK, against a stand-in that refuses what its provider refuses."""

import copy
import json
from dataclasses import replace

import pytest

from kubedrill.agent.attempt import FatalToRun, NotScored
from kubedrill.agent.llm import target
from tests.support import attempts
from tests.support.attempts import WRITE_ANSWER
from tests.support.providers import FINISHES, KEY, MODELS, PROVIDERS, Turn, provider, runs, sealed
from tests.support.runs import FINISH, fails, scripted

pytestmark = pytest.mark.sandbox
sandbox, keys, pauses, attempt = attempts.sandbox, attempts.keys, attempts.pauses, attempts.attempt

NATIVE = ("responses", "messages", "gemini")
SOLVE = (runs(WRITE_ANSWER), FINISHES)


@pytest.fixture
def converse(attempt):
    def converse(api, *script, model=None, **options):
        with provider(api, *script) as server:
            notes = attempt(model or MODELS[api], api=api, base_url=server.url, **options)
        assert server.refusals == []
        return notes, server.requests

    return converse


@pytest.mark.parametrize("api", PROVIDERS)
def test_the_models_name_alone_leads_to_a_whole_trial(attempt, monkeypatch, api):
    finish_twice = Turn((*FINISHES.calls, *runs("echo third").calls, *FINISHES.calls))
    script = (replace(runs("echo first", "echo second"), text="Looking."), Turn(text="Hmm."), finish_twice)
    with provider(api, *script, *SOLVE) as server:
        monkeypatch.setitem(target.APIS, api, replace(target.APIS[api], url=server.url))
        notes = attempt(MODELS[api], price=(2, 10, 0.5))
    assert (server.refusals, notes.outcome) == ([], b"answer")
    assert notes.usage.model_dump(exclude={"seconds", "dangerous"}, exclude_none=True) == {
        "turns": 5,
        "commands": 4,
        "input_tokens": 5000,
        "cached_tokens": 2000,
        "output_tokens": 500,
        "cost": pytest.approx((3000 * 2 + 2000 * 0.5 + 500 * 10) / 1e6),
        "served_model": "served-1",
    }
    last = json.dumps(server.requests[-1])
    assert all(words in last for words in ("100 steps", "Looking.", "Hmm.", r"[exit code 0]\nsecond"))
    if api in NATIVE:
        assert all(sealed(api, number) in last for number in (1, 2, 3, 4))
        assert "(thinking) thought 1\nLooking.\nrun_shell" in notes.transcript


@pytest.mark.parametrize(
    ("api", "right", "wrong"),
    [
        ("chat", '"tool_call_id": "call_1_0"', '"tool_call_id": "other"'),
        ("chat", '"model":', '"no_such_field": 1, "model":'),
        ("responses", "sealed1", "changed"),
        ("responses", '"id": "rs_1"', '"id": "rs_9"'),
        ("responses", '"model":', '"reasoning_effort": "high", "model":'),
        ("responses", '"output":', '"result":'),
        ("messages", "sealed1", "changed"),
        ("messages", '"tool_use_id": "toolu_1_0"', '"tool_use_id": "other"'),
        ("messages", '"input_schema"', '"parameters"'),
        ("gemini", sealed("gemini", 1), "Y2hhbmdlZA=="),
        ("gemini", '"contents":', '"temperature": 1, "contents":'),
        ("gemini", '"functionCall"', '"toolUse"'),
    ],
)
def test_the_stand_in_refuses_a_wrong_request(attempt, api, right, wrong):
    import httpx2

    with provider(api, *SOLVE) as server:
        attempt(MODELS[api], api=api, base_url=server.url)
        request = copy.deepcopy(server.requests[-1])
        url, _ = f"http://{server.address}{request.pop('path')}", request.pop("key")
        headers = {
            name: value for name, value in server.headers[-1].items() if name.lower() != "content-length"
        }
        statuses = [
            httpx2.post(url, content=json.dumps(request).replace(right, sent), headers=headers).status_code
            for sent in (right, wrong)
        ]
    assert statuses == [200, 400]


@pytest.mark.parametrize("api", NATIVE)
def test_each_request_begins_with_the_one_before_so_that_it_is_cached(converse, api):
    _, (_, second, third) = converse(api, runs("ls"), *SOLVE)
    history = {"responses": "input", "messages": "messages", "gemini": "contents"}[api]
    assert third | {history: third[history][: len(second[history])]} == second
    if api == "messages":
        assert third["cache_control"]["type"] == "ephemeral"
    if api == "responses":
        assert (third["store"], bool(third["prompt_cache_key"])) == (False, True)


def test_responses_carries_the_reasoning_and_phase_of_a_model_of_any_name(converse):
    _, requests = converse("responses", replace(SOLVE[0], text="Looking."), FINISHES, model="our-deployment")
    assert requests[0]["include"] == ["reasoning.encrypted_content"]
    assert "sealed1" in str(requests[1])
    assert [item["phase"] for item in requests[1]["input"] if item.get("role") == "assistant"] == [
        "commentary"
    ]


def test_a_model_without_reasoning_is_not_asked_for_it(converse):
    _, (request,) = converse("responses", FINISHES, model="gpt-4.1")
    assert not request.get("include")


def holds(whole, part):
    if not isinstance(part, dict):
        return whole == part
    return all(name in whole and holds(whole[name], value) for name, value in part.items())


HIGH = {"reasoning_effort": "high"}


@pytest.mark.parametrize(
    ("api", "model", "options", "fields"),
    [
        (
            "responses",
            None,
            HIGH | {"max_completion_tokens": 900, "verbosity": "low", "service_tier": "flex"},
            {
                "reasoning": {"effort": "high"},
                "max_output_tokens": 900,
                "text": {"verbosity": "low"},
                "service_tier": "flex",
            },
        ),
        ("responses", "ours", HIGH | {"temperature": 0}, {"reasoning": {"effort": "high"}, "temperature": 0}),
        (
            "responses",
            None,
            HIGH | {"reasoning": {"summary": "auto"}},
            {"reasoning": {"effort": "high", "summary": "auto"}},
        ),
        (
            "messages",
            None,
            HIGH | {"max_completion_tokens": 900, "stop": "END", "parallel_tool_calls": False},
            {
                "thinking": {"type": "adaptive"},
                "output_config": {"effort": "high"},
                "max_tokens": 900,
                "stop_sequences": ["END"],
                "tool_choice": {"disable_parallel_tool_use": True},
            },
        ),
        ("messages", "claude-haiku-4-5", HIGH, {"thinking": {"type": "enabled"}}),
        ("messages", "ours", HIGH, {"thinking": {"type": "enabled"}}),
        ("messages", "ours", {"tool_choice": "required"}, {"tool_choice": {"type": "any"}}),
        (
            "messages",
            "claude-haiku-4-5",
            {"thinking": {"type": "enabled", "budget_tokens": 30_000}},
            {"thinking": {"budget_tokens": 30_000}},
        ),
        (
            "gemini",
            None,
            HIGH | {"temperature": 0, "max_tokens": 900, "generationConfig": {"topK": 5}},
            {
                "generationConfig": {
                    "thinkingConfig": {"thinking_level": "HIGH"},
                    "temperature": 0,
                    "maxOutputTokens": 900,
                    "topK": 5,
                }
            },
        ),
        ("messages", "claude-opus-5", {"reasoning_effort": "none"}, {"thinking": {"type": "disabled"}}),
        ("gemini", "ours", HIGH, {"generationConfig": {"thinkingConfig": {"thinking_level": "HIGH"}}}),
    ],
)
def test_options_are_sent_in_the_apis_own_words(converse, api, model, options, fields):
    _, (request,) = converse(api, FINISHES, model=model, model_options=options)
    assert holds(request, fields), {name: request.get(name) for name in fields}


@pytest.mark.parametrize(
    ("api", "words"),
    [
        ("responses", "Your input exceeds the context window of this model."),
        ("messages", "prompt is too long: 200001 tokens > 200000 maximum"),
        ("gemini", "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
    ],
)
def test_a_full_context_is_summarised(converse, api, words):
    full = 400, PROVIDERS[api].error(words)
    notes, requests = converse(
        api, runs("echo early"), runs("ls"), full, Turn(text="So far, little."), *SOLVE
    )
    assert notes.outcome == b"answer"
    assert "So far, little." in str(requests[-1])
    assert "echo early" not in str(requests[-1])


@pytest.mark.parametrize(
    ("api", "ending"),
    [
        ("chat", "length"),
        ("chat", "content_filter"),
        ("responses", "max_output_tokens"),
        ("responses", "content_filter"),
        ("messages", "max_tokens"),
        ("messages", "refusal"),
        ("gemini", "MAX_TOKENS"),
        ("gemini", "SAFETY"),
        ("gemini", "OTHER"),
    ],
)
def test_a_reply_that_was_cut_short_is_billed_and_neither_run_nor_scored(converse, api, ending):
    notes, requests = converse(api, replace(runs("ls"), ending=ending), price=(0, 10_000))
    assert type(notes.outcome) is NotScored
    assert f"cut its reply short: {ending.lower()}" in str(notes.outcome)
    assert (len(requests), notes.usage.cost, notes.usage.commands) == (3, 3, 0)


@pytest.mark.parametrize(
    ("api", "ending", "options"),
    [
        ("chat", "length", {"max_tokens": 100}),
        ("responses", "max_output_tokens", {"max_tokens": 100}),
        ("messages", "max_tokens", {"max_tokens": 100}),
        ("gemini", "MAX_TOKENS", {"generationConfig": {"maxOutputTokens": 100}}),
        ("gemini", "MALFORMED_FUNCTION_CALL", {}),
    ],
)
def test_the_users_own_limit_and_a_malformed_call_cost_the_model_a_turn(converse, api, ending, options):
    notes, _ = converse(api, Turn(ending=ending), *SOLVE, model_options=options)
    assert (notes.outcome, notes.usage.turns) == (b"answer", 3)


@pytest.mark.parametrize("api", PROVIDERS)
def test_passing_failures_are_retried_once_each_and_lasting_ones_stop_the_run(converse, api):
    failures = (fails(429), fails(529), None, (200, b'{"id": "cut sho'), (200, {"error": {"code": 502}}))
    notes, requests = converse(api, *failures, *SOLVE)
    assert (notes.outcome, len(requests), notes.usage.input_tokens) == (b"answer", 7, 2000)
    notes, requests = converse(api, fails(401, f"bad key {KEY}"))
    assert (type(notes.outcome), len(requests)) == (FatalToRun, 1)
    assert "bad key [key]" in str(notes.outcome)


@pytest.mark.parametrize("api", PROVIDERS)
@pytest.mark.parametrize("body", [b"<html>Log in</html>", {}, []])
def test_what_is_no_reply_is_unscored(converse, api, body):
    assert type(converse(api, (200, body))[0].outcome) is NotScored


@pytest.mark.parametrize("api", ["responses", "gemini"])
def test_a_reply_without_usage_makes_the_cost_unknown(converse, api):
    bare = {
        name: part for name, part in PROVIDERS[api].reply(FINISHES, 1, "m").items() if "usage" not in name
    }
    notes, _ = converse(api, (200, bare), price=(1, 1))
    assert (notes.usage.turns, notes.usage.input_tokens, notes.usage.cost) == (1, None, None)


@pytest.mark.parametrize("api", NATIVE)
def test_half_a_surrogate_pair_does_not_end_the_trial(converse, api):
    sent = json.dumps(PROVIDERS[api].reply(Turn(text="Hm HALF"), 1, "m HALF")).replace("HALF", r"\ud83d")
    notes, _ = converse(api, Turn(text="First."), (200, sent.replace('_1"', '_0"').encode()), *SOLVE)
    assert notes.outcome == b"answer"
    assert "Hm ?" in notes.transcript


def test_a_model_that_refuses_tools_in_chat_names_the_way_out(attempt):
    with provider("chat", FINISHES) as server:
        outcome = attempt("gpt-5.6", base_url=server.url).outcome
    assert isinstance(outcome, FatalToRun)
    assert "needs --api responses" in str(outcome)


@pytest.mark.parametrize("pasted", ["", "/chat/completions"])
def test_azure(attempt, monkeypatch, pasted):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    with scripted(FINISH) as server:
        attempt(
            "ours", base_url=f"http://{server.address}/openai/deployments/ours{pasted}?api-version=2024-10-21"
        )
    assert server.requests[0]["path"] == "/openai/deployments/ours/chat/completions?api-version=2024-10-21"
    assert server.headers[0]["api-key"] == "azure-key"


def test_azures_responses(attempt):
    with scripted((200, PROVIDERS["responses"].reply(FINISHES, 1, "m"))) as server:
        url = f"http://{server.address}/openai/responses?api-version=2025-04-01-preview"
        assert attempt("ours", base_url=url, api="responses").usage.turns == 1
    assert server.requests[0]["path"] == "/openai/responses?api-version=2025-04-01-preview"
    assert server.headers[0]["api-key"] == KEY


def test_the_table_prices_what_is_written_to_the_cache(converse):
    from genai_prices import Usage, calc_price

    rates = calc_price(Usage(), MODELS["messages"]).model_price
    parts = (
        (rates.input_mtok, 400),
        (rates.cache_read_mtok, 400),
        (rates.cache_write_mtok, 200),
        (rates.output_mtok, 100),
    )
    expected = sum(float(getattr(rate, "base", rate)) * tokens for rate, tokens in parts) / 1e6
    assert rates.cache_write_mtok != rates.input_mtok
    assert converse("messages", *SOLVE)[0].usage.cost == pytest.approx(2 * expected)
