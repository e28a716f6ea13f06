"""An OpenAI-compatible endpoint, as Stirrup's client.

Stirrup's own client drops the served model and cached tokens, takes missing usage for zero, and knows only
OpenAI's way of saying that the context is full.
"""

import asyncio
import json
import re
import threading
import uuid
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from stirrup import (
    AssistantBlock,
    ChatMessage,
    ContextOverflowError,
    ReasoningBlock,
    TextBlock,
    Tool,
    ToolCall,
)
from stirrup.clients.utils import to_openai_messages, to_openai_tools

from kubedrill.agent.attempt import FatalToRun, NotScored
from kubedrill.formats.errors import Stopped
from kubedrill.formats.run import RunSettings

# The SDK retries time-outs, lost connections, 408, 409, 429 and 5xx. It backs off with jitter, or as long as
# Retry-After says.
RETRIES = 8
REQUEST_SECONDS = 600
# As OpenAI, llama.cpp, vLLM and Anthropic put it.
_CONTEXT_FULL = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|prompt is too long"
)


@dataclass(frozen=True)
class Reply:
    completion: ChatCompletion
    blocks: list[AssistantBlock]
    retries: int


class Endpoint:
    def __init__(self, model: str, settings: RunSettings, key: str | None, stop: threading.Event) -> None:
        self._model, self._settings, self._key, self._stop = model, settings, key, stop
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=settings.base_url,
            max_retries=RETRIES,
            timeout=openai.Timeout(REQUEST_SECONDS, connect=10),
        )

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]]) -> Reply:
        body: dict[str, Any] = {"model": self._model, "messages": to_openai_messages(messages)}
        body |= {"tools": to_openai_tools(tools)} if tools else {}
        request = self._client.chat.completions.with_raw_response.create(
            **body, extra_body=self._settings.model_options
        )
        try:
            response = await self._unless_stopped(request)
        except openai.APIError as error:
            raise self._failure(error) from error
        try:
            completion = response.parse()
            return Reply(completion, _blocks(completion.choices[0].message), response.retries_taken)
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise NotScored(
                f"the endpoint's reply is no chat completion: {self._safe(response.text)}"
            ) from error

    async def _unless_stopped[T](self, request: Awaitable[T]) -> T:
        task = asyncio.ensure_future(request)
        while not task.done():
            if self._stop.is_set():
                task.cancel()
                raise Stopped
            await asyncio.wait([task], timeout=0.2)
        return task.result()

    def _failure(self, error: openai.APIError) -> Exception:
        said = self._safe(error.message)
        if isinstance(error, openai.APITimeoutError):
            return NotScored(f"{self._settings.base_url} timed out {RETRIES + 1} times")
        if not isinstance(error, openai.APIStatusError):
            return FatalToRun(
                f"cannot reach {self._settings.base_url}: {self._safe(str(error.__cause__ or said))}"
            )
        if error.status_code == 413 or _CONTEXT_FULL.search(error.response.text):
            return ContextOverflowError(said)
        if error.status_code in (401, 402, 403, 404) or error.code == "insufficient_quota":
            return FatalToRun(f"the endpoint refuses the key, the account or the model: {said}")
        return NotScored(f"the endpoint failed: {said}")

    def _safe(self, text: str) -> str:
        """Some providers quote the key that they refuse."""
        return (text.replace(self._key, "[key]") if self._key else text)[:500]


def _blocks(message: ChatCompletionMessage) -> list[AssistantBlock]:
    blocks: list[AssistantBlock] = []
    if reasoning := getattr(message, "reasoning_content", None):
        blocks.append(ReasoningBlock(content=reasoning))
    if text := message.content or message.refusal:
        blocks.append(TextBlock(text=text))
    for call in message.tool_calls or []:
        function = getattr(call, "function", None)
        blocks.append(
            ToolCall.from_provider(
                provider_id=call.id or f"call_{uuid.uuid4().hex[:24]}",
                name=getattr(function, "name", None) or "unnamed",
                arguments=_arguments(getattr(function, "arguments", None)),
            )
        )
    return blocks


def _arguments(sent: Any) -> str:
    """Servers refuse a history that holds broken JSON, so it is wrapped. The tool then refuses it."""
    try:
        parsed = json.loads(sent) if isinstance(sent, str) else sent
    except ValueError:
        parsed = None
    return json.dumps(parsed if isinstance(parsed, dict) else {"unreadable": sent}, ensure_ascii=False)
