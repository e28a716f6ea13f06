"""The ways in which servers of Chat Completions differ, and fail."""

import copy
import itertools
import json
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from kubedrill.agent.attempt import FatalToRun, NoAnswer, NotScored
from tests.support import attempts
from tests.support.attempts import WRITE_ANSWER
from tests.support.runs import FINISH, fails, says, scripted, shell

pytestmark = pytest.mark.sandbox
sandbox, keys, pauses, attempt = attempts.sandbox, attempts.keys, attempts.pauses, attempts.attempt

SOLVE = (shell(WRITE_ANSWER), FINISH)
NO_ADVICE = {"Retry-After": None}


@pytest.fixture
def converse(attempt):
    def converse(*script, model="m", **options):
        with scripted(*script) as server:
            return attempt(model, base_url=server.url, **options), server.requests

    return converse


def altered(step, *, top=(), choice=(), message=(), call=()):
    body = copy.deepcopy(step[1])
    (first,) = body["choices"]
    if call:
        first["message"]["tool_calls"][0].update(call)
    first["message"].update(message)
    first.update(choice)
    return 200, body | dict(top)


def counting(sent, received=10, **more):
    return {"prompt_tokens": sent, "completion_tokens": received, **more}


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ({"reasoning_content": "Hm."}, {}),
        ({"reasoning_content": ""}, {}),
        ({"reasoning": "Hm."}, {}),
        ({"reasoning": "Hm.", "reasoning_details": [{"type": "reasoning.encrypted", "data": "c2ln"}]}, {}),
        ({"thinking_blocks": [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}]}, {}),
        ({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]}, {}),
        ({}, {"extra_content": {"google": {"thought_signature": "c2ln"}}}),
    ],
)
def test_reasoning_goes_back_in_the_servers_own_field_and_in_no_other(converse, message, call):
    first = altered(SOLVE[0], message=message | {"annotations": [], "refusal": None}, call=call)
    _, requests = converse(first, FINISH)
    (made,) = first[1]["choices"][0]["message"]["tool_calls"]
    assert requests[1]["messages"][2] == {"role": "assistant", "content": "", "tool_calls": [made], **message}


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (altered(says(""), choice={"finish_reason": "error"}), "short: error"),
        (altered(says(""), choice={"finish_reason": None}), "gave no reason"),
        (
            altered(
                FINISH,
                choice={"finish_reason": None},
                message={"tool_calls": [{"id": "a", "function": {"name": "finish", "arguments": '{"rea'}}]},
            ),
            "gave no reason",
        ),
        (altered(says(""), choice={"finish_reason": "abort"}), "short: abort"),
        (altered(says(""), choice={"finish_reason": "insufficient_system_resource"}), "insufficient"),
        (altered(says("I th"), choice={"error": {"code": 502, "message": "provider down"}}), "provider down"),
        (altered(says(""), top={"error": {"code": 429, "message": "slow down"}}), "slow down"),
        (fails(413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 6294"), "TPM"),
        (fails(413, "Request too large", code="rate_limit_exceeded"), "too large"),
        (fails(429, "Please reduce the length of the messages"), "reduce"),
        ((413, b"<html>413 Request Entity Too Large</html>"), "refuses a request of this size"),
        ((400, [{"error": {"code": 400, "message": "Unknown name top_k"}}]), "400: Unknown name top_k"),
        ((200, [{"error": {"code": 503, "message": "overloaded"}}]), "overloaded"),
        ((200, b'{"id"', {"Content-Length": 999}), "was lost"),
        ((200, b"   "), "is not one of the chat API"),
        (altered(FINISH, message={"tool_calls": "finish"}), "is not one of the chat API"),
    ],
)
def test_a_providers_failure_is_not_the_agents_zero(converse, failure, words):
    notes, _ = converse(shell("ls"), shell("ls"), failure)
    assert type(notes.outcome) is NotScored
    assert words in str(notes.outcome)
    assert notes.usage.turns == 2


@pytest.mark.parametrize(
    "refusal",
    [
        (400, [{"error": {"message": "API key not valid.", "details": [{"reason": "API_KEY_INVALID"}]}}]),
        fails(400, "Your credit balance is too low to access the Anthropic API."),
        (200, {"error": {"code": 402, "message": "Insufficient credits"}}),
        (*fails(429), {"Retry-After": 3600}),
    ],
)
def test_what_no_retry_would_cure_stops_the_run_at_once(converse, refusal):
    notes, requests = converse(refusal)
    assert (type(notes.outcome), len(requests)) == (FatalToRun, 1)


@pytest.mark.parametrize(
    "full",
    [
        (
            400,
            {
                "object": "error",
                "message": "The input (9 tokens) is longer than the model's context length (8 tokens).",
            },
        ),
        (
            400,
            {
                "object": "error",
                "message": "Input length (9 tokens) exceeds the maximum allowed length (8 tokens).",
            },
        ),
        (
            400,
            [
                {
                    "error": {
                        "message": "The input token count exceeds the maximum number of tokens allowed (8)."
                    }
                }
            ],
        ),
        (200, {"error": {"code": 400, "message": "This endpoint's maximum context length is 8 tokens."}}),
        fails(500, "the request exceeds the available context size"),
        (413, b"Request Entity Too Large"),
        altered(says("I th", usage=counting(127_000, 1000)), choice={"finish_reason": "length"}),
    ],
)
def test_each_servers_words_for_a_full_context_lead_to_a_summary(converse, full):
    notes, requests = converse(shell("echo early"), shell("ls"), full, says("So far, little."), *SOLVE)
    assert notes.outcome == b"answer"
    assert "echo early" not in str(requests[-1])


def test_a_model_that_will_not_summarise_is_scored(converse):
    notes, _ = converse(shell("ls"), context_window=1200)
    assert isinstance(notes.outcome, NoAnswer)
    assert "it wrote no summary" in notes.outcome.reason


@pytest.mark.parametrize("advice", [NO_ADVICE, {"Retry-After": 0}, {"Retry-After": 1}])
def test_retries_outlast_a_limit_that_is_counted_by_the_minute(converse, pauses, advice):
    notes, _ = converse((*fails(429), advice))
    assert type(notes.outcome) is NotScored
    assert 180 < sum(pauses) < 240


@pytest.mark.parametrize(
    "limit",
    [
        lambda _: (*fails(429), {"Retry-After": 100}),
        lambda _: (*fails(429), {"Retry-After-Ms": 100_000}),
        lambda _: (
            *fails(429),
            {"Retry-After": format_datetime(datetime.now(UTC) + timedelta(seconds=120), True)},
        ),
        lambda _: (*fails(429, details=[{"retryDelay": "100s"}]), NO_ADVICE),
    ],
)
def test_a_retry_waits_as_long_as_it_is_asked_to(converse, pauses, limit):
    assert converse(limit, *SOLVE)[0].outcome == b"answer"
    assert 100 <= pauses[0] <= 150


def test_a_reply_that_only_trickles_is_timed_out(converse, monkeypatch):
    monkeypatch.setattr("kubedrill.agent.llm.endpoint.REQUEST_SECONDS", 1)
    notes, requests = converse((200, (time.sleep(0.05) or b" " for _ in itertools.count())), time_limit=1)
    assert type(notes.outcome) is NotScored
    assert "timed out" in str(notes.outcome)
    assert len(requests) <= 1


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        (
            counting(100, 10, total_tokens=115, completion_tokens_details={"reasoning_tokens": 5}),
            (100, 0, 15),
        ),
        (
            counting(100, 10, total_tokens=110, completion_tokens_details={"reasoning_tokens": 5}),
            (100, 0, 10),
        ),
        (counting(100, 10, total_tokens=610), (100, 0, 510)),
        (counting(100, 10, completion_tokens_details={"reasoning_tokens": 500}), (100, 0, 510)),
        (counting(100, prompt_cache_hit_tokens=60), (100, 60, 10)),
        (counting(100, total_tokens=710, prompt_tokens_details={"cached_tokens": 600}), (700, 600, 10)),
        (counting("100", 10.0, prompt_tokens_details=[], total_tokens="many"), (100, 0, 10)),
        *(
            (odd, (None, None, None))
            for odd in (counting(-1), counting(True), counting(1e400), counting([]), "x")
        ),
    ],
)
def test_tokens_are_counted_and_priced_however_they_are_reported(converse, usage, counted):
    used = converse(altered(FINISH, top={"usage": usage}), price=(0, 1e6))[0].usage
    assert (used.input_tokens, used.cached_tokens, used.output_tokens) == counted
    assert used.cost == counted[2]


def test_the_table_prices_each_request_at_its_own_rate(converse):
    def cost(*steps):
        return converse(*steps, model="gpt-6-sol", context_window=1_000_000)[0].usage.cost

    short, long = (altered(FINISH, top={"usage": counting(sent, 0)}) for sent in (200_000, 400_000))
    one = cost(short)
    assert cost(shell("ls", usage=counting(200_000, 0)), short) == pytest.approx(2 * one)
    assert cost(long) > 2.1 * one
    assert cost(altered(short, top={"service_tier": "priority"})) > one


def paths(document, path=()):
    parts = (
        document.items()
        if isinstance(document, dict)
        else enumerate(document)
        if isinstance(document, list)
        else ()
    )
    for step, part in parts:
        yield (*path, step)
        yield from paths(part, (*path, step))


@pytest.mark.parametrize("odd", [5, ["x"], "half \ud83d"])
def test_no_field_of_an_odd_type_spoils_what_is_saved(converse, odd):
    """The journal checks each usage as a stored run is checked."""
    whole = altered(
        says("Hm.", FINISH[1]["choices"][0]["message"]["tool_calls"]), message={"reasoning": "Hm."}
    )[1]
    for *parents, last in paths(whole):
        place = body = json.loads(json.dumps(whole))
        for step in parents:
            place = place[step]
        place[last] = odd
        notes, _ = converse((200, body), FINISH)
        assert isinstance(notes.outcome, NoAnswer), (parents, last)


def from_ollama(step, sent):
    return altered(step, top={"usage": counting(sent), "system_fingerprint": "fp_ollama"})


@pytest.mark.parametrize(
    "script",
    [
        [from_ollama(shell("ls"), 130)],
        [from_ollama(shell("seq 300"), 3900), from_ollama(FINISH, 3950)],
        [shell("ls", usage=counting(3974)), shell("ls", usage=counting(2050))],
        [shell("seq 4000", usage=counting(2048))],
    ],
)
def test_silent_truncation_stops_the_run(converse, script):
    notes, _ = converse(*script)
    assert isinstance(notes.outcome, FatalToRun)
    assert "OLLAMA_CONTEXT_LENGTH" in str(notes.outcome)
    assert notes.usage.turns <= 1


def test_truncation_at_the_stated_window_is_a_full_context(converse):
    steps = shell("echo early"), shell("seq 4000"), shell("ls"), says("So far, little."), *SOLVE
    script = map(from_ollama, steps, (900, 950, 2050, 1300, 1200, 1250))
    notes, requests = converse(*script, context_window=4096)
    assert notes.outcome == b"answer"
    assert "echo early" not in str(requests[-1])


@pytest.mark.parametrize(
    ("first", "options"),
    [(counting(1500, 3000), {}), (counting(1500), {"transforms": ["middle-out"]})],
)
def test_dropped_reasoning_and_a_cut_that_the_user_asked_for_are_not_truncation(converse, first, options):
    script = (
        shell("ls", usage=first),
        says("Hm.", usage=counting(4600)),
        shell(WRITE_ANSWER, usage=counting(1650)),
    )
    notes, _ = converse(*script, altered(FINISH, top={"usage": counting(1700)}), model_options=options)
    assert notes.outcome == b"answer"
