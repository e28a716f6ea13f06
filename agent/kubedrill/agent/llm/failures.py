"""What a failed request means: try again, summarise, leave the trial unscored, or stop the run.

Failures are read from the HTTP response, since each SDK wraps them differently, and hides some.
"""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2
from stirrup import ContextOverflowError, ToolCall

from kubedrill.agent.attempt import FatalToRun, NotScored
from kubedrill.agent.llm.reply import UNREADABLE, ModelReply, field_at, text_of
from kubedrill.agent.llm.target import ModelTarget

LONGEST_WAIT = 300
PAID_RETRIES = 2  # For a reply that came and was of no use, since each may be billed.

_CONTEXT_FULL = re.compile(
    "|".join(
        (
            r"context_length_exceeded|exceeds the context window|exceed the configured limit",  # OpenAI
            r"maximum context length|maximum model length",  # vLLM, OpenRouter, Mistral, DeepSeek, SGLang
            r"longer than the model.{1,2}s context length|exceeds the maximum allowed length",  # SGLang
            r"exceeds the maximum number of tokens allowed",  # Gemini
            r"prompt is too long|exceed context limit|input is too long",  # Anthropic, Bedrock
            r"exceed_context_size|exceeds the available context size",  # llama.cpp
            r"input length exceeds the context length|maximum prompt length",  # Ollama, xAI
            r"`inputs` tokens \+ `max_new_tokens`|reduce the length of the messages",  # TGI, Groq
        )
    ),
    re.IGNORECASE,
)
_RATE_LIMIT = re.compile(r"rate.?limit|(tokens|requests) per (min|hour|day)", re.IGNORECASE)
# OpenAI sends the first as 429. Anthropic sends the next two, and Gemini the last, as 400.
_ACCOUNT = re.compile(r"insufficient_quota|credit balance is too low|API usage limits|API_KEY_INVALID")
_AT_CONTEXT_END = {"model_context_window_exceeded", "model_length"}
_AT_OUTPUT_LIMIT = {"length", "max_tokens", "max_output_tokens", "continuation"}
_UNFINISHED = {
    *("error", "abort", "insufficient_system_resource", "network_error", "other", "malformed_response"),
    *("failed", "cancelled", "incomplete", "in_progress", "queued"),
    *(
        "content_filter",
        "refusal",
        "safety",
        "recitation",
        "language",
        "blocklist",
        "prohibited_content",
        "spii",
    ),
}


class Transient(Exception):
    """Another try may succeed. If none does, `outcome` is raised."""

    def __init__(self, outcome: NotScored, retries: int | None = None, wait: float | None = None) -> None:
        super().__init__(str(outcome))
        self.outcome, self.retries, self.wait = outcome, retries, wait


class RequestTooLarge(ContextOverflowError):
    """A summary may cure it, but the limit is a server's, and not the model's."""


def quoted(text: str, target: ModelTarget) -> str:
    return " ".join(text_of(target.without_key(text)).split())[:500]


def body_of(response: httpx2.Response) -> object:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return None


def reported_failure(response: httpx2.Response, target: ModelTarget) -> Exception | None:
    """The error that the response holds. Gateways send one with status 200 once they have begun to reply."""
    body = body_of(response)
    body = field_at(body, 0) or body  # Gemini wraps an error in an array.
    error = field_at(body, "error") or field_at(body, "choices", 0, "error")
    if response.is_success and not error:
        return None
    status, text, code = response.status_code, response.text, str(field_at(error, "code"))
    if response.is_success:  # The rest of it may be the model's own words.
        status, text = int(code) if re.fullmatch(r"4\d\d", code) else status, str(error)
    said = quoted(f"status {response.status_code}: {text_of(field_at(error, 'message')) or text}", target)
    failed, wait = NotScored(f"the endpoint failed: {said}"), _asked_wait(response)

    if status in (401, 402, 404) or _ACCOUNT.search(text) or (status == 403 and not _RATE_LIMIT.search(text)):
        return FatalToRun(f"the endpoint refuses the key, the account or the model: {said}")
    limited = status == 429 or _RATE_LIMIT.search(text)
    if not limited and _CONTEXT_FULL.search(text):
        return ContextOverflowError(said)
    if limited or status in (408, 409) or status >= 500:
        if wait and wait > LONGEST_WAIT:
            return FatalToRun(f"the endpoint asks for a wait of {wait:.0f} s. Resume the run then. {said}")
        return Transient(failed, wait=wait)
    if status == 413:
        return RequestTooLarge(said)
    if target.api == "chat" and "v1/responses" in text:
        return FatalToRun(f"this model needs --api responses: {said}")
    return Transient(failed, PAID_RETRIES, wait) if status < 300 else failed


def connection_failure(error: BaseException, target: ModelTarget) -> Exception:
    """For a request that got no whole response."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, httpx2.RequestError):
        cause = cause.__cause__ or cause.__context__
    said = quoted(str(cause or error) or type(cause or error).__name__, target)
    if not cause:
        return FatalToRun(f"no request can be made with these settings: {said}")
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Transient(FatalToRun(f"cannot reach {target.url}: {said}"), retries=6)
    return Transient(NotScored(f"the connection to {target.url} was lost: {said}"))


def unfinished(reply: ModelReply, limit: int | None, context_window: int) -> Exception | None:
    """Why the reply is not the model's whole turn. `limit` is the user's, and so a part of the agent."""
    tokens, cut = reply.tokens, reply.ending in _AT_OUTPUT_LIMIT
    if cut and limit and (not tokens or tokens.output >= 0.9 * limit):
        return None
    full = cut and tokens and tokens.input + tokens.output >= 0.99 * context_window
    if full or reply.ending in _AT_CONTEXT_END:
        return ContextOverflowError("the reply reached the end of the context")
    if not reply.ending and not _looks_whole(reply):
        return Transient(NotScored("the endpoint cut its reply short, and gave no reason"), PAID_RETRIES)
    if not cut and reply.ending.partition(":")[0] not in _UNFINISHED:
        return None
    advice = ". Set --model-option max_tokens=N, or the server's true --context-window." if cut else ""
    return Transient(NotScored(f"the endpoint cut its reply short: {reply.ending}{advice}"), PAID_RETRIES)


def _looks_whole(reply: ModelReply) -> bool:
    """Some servers never say why a reply stopped."""
    calls = [json.loads(block.arguments) for block in reply.blocks if isinstance(block, ToolCall)]
    return bool(reply.blocks) and not any(UNREADABLE in arguments for arguments in calls)


def _asked_wait(response: httpx2.Response) -> float | None:
    after = response.headers.get("retry-after", "")
    gemini = re.search(r'"retryDelay":\s*"([\d.]+)s"', response.text)
    for figure, unit in (
        (response.headers.get("retry-after-ms"), 0.001),
        (after, 1),
        (gemini and gemini[1], 1),
    ):
        with suppress(ValueError):
            if figure and float(figure) > 0:
                return float(figure) * unit
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(after) - datetime.now(UTC)).total_seconds(), 0) or None
    return None
