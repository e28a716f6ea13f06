"""Chat Completions, as OpenAI and the many servers that resemble it speak it.

Stirrup writes the requests. Its own client drops the served model, the cached tokens and most servers'
reasoning, and takes missing usage for zero, so the replies are read here.
"""

import json
import re
import uuid
from typing import Any

import openai
from stirrup import AssistantBlock, AssistantMessage, ChatMessage, ReasoningBlock, TextBlock, Tool, ToolCall
from stirrup.clients.utils import to_openai_messages, to_openai_tools

from kubedrill.agent.llm.reply import ModelReply, call_arguments, field_at, text_of
from kubedrill.agent.llm.tokens import TokenCount, token_count

# Each server has its own field for reasoning, wants that one back, and may refuse the others. DeepSeek has
# reasoning_content, vLLM reasoning, OpenRouter reasoning_details, and Gemini extra_content.
_REASONING = re.compile(r"reasoning|thinking|thought|signature|extra_content|provider_specific_fields")


class ChatClient:
    def __init__(self, sdk: openai.AsyncOpenAI, model: str, options: dict[str, Any]) -> None:
        self._sdk, self._model, self._options = sdk, model, options

    async def ask(self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]]) -> ModelReply:
        history = [
            one.metadata["original"] if isinstance(one, AssistantMessage) else to_openai_messages([one])[0]
            for one in messages
        ]
        body: dict[str, Any] = {"model": self._model, "messages": history}
        body |= {"tools": to_openai_tools(tools)} if tools else {}
        response = await self._sdk.chat.completions.with_raw_response.create(**body, extra_body=self._options)
        # NaN and half of a surrogate pair can be read, but not sent back.
        read = json.loads(response.text, parse_constant=lambda _: None)
        return _reply(json.loads(text_of(json.dumps(read, ensure_ascii=False))))


def _reply(completion: object) -> ModelReply:
    message = field_at(completion, "choices", 0, "message")
    if not isinstance(message, dict):
        raise ValueError("it holds no message")
    content, made = message.get("content"), message.get("tool_calls") or []
    if not isinstance(made, list):
        raise ValueError("its tool_calls is no list")
    text, calls = _joined(content, "text") or text_of(message.get("refusal")), [_call(one) for one in made]
    blocks: list[AssistantBlock] = [*([TextBlock(text=text)] if text else []), *calls]

    (original,) = to_openai_messages([AssistantMessage(blocks=blocks)])
    for back, sent in ((original, message), *zip(original.get("tool_calls", []), made, strict=True)):
        if isinstance(sent, dict):
            back |= {name: one for name, one in sent.items() if one is not None and _REASONING.search(name)}
    if thinking := isinstance(content, list) and _joined(content, "thinking"):  # Mistral's way.
        original["content"] = content
    if thought := thinking or text_of(message.get("reasoning_content") or message.get("reasoning")):
        blocks.insert(0, ReasoningBlock(content=thought))
    return ModelReply(
        blocks,
        original,
        _tokens(field_at(completion, "usage")),
        text_of(field_at(completion, "model")) or None,
        text_of(field_at(completion, "choices", 0, "finish_reason")).lower(),
        from_ollama=field_at(completion, "system_fingerprint") == "fp_ollama",
    )


def _joined(content: object, kind: str) -> str:
    """Content is text, or a list of parts."""
    if not isinstance(content, list):
        return text_of(content)
    return "".join(_joined(field_at(part, kind), "text") for part in content)


def _call(sent: object) -> ToolCall:
    return ToolCall.from_provider(
        provider_id=text_of(field_at(sent, "id")) or f"call_{uuid.uuid4().hex[:24]}",
        name=text_of(field_at(sent, "function", "name")) or "unnamed",
        arguments=call_arguments(field_at(sent, "function", "arguments")),
    )


def _tokens(usage: object) -> TokenCount | None:
    details = field_at(usage, "prompt_tokens_details")
    return token_count(
        field_at(usage, "prompt_tokens"),
        field_at(usage, "completion_tokens"),
        reasoning=field_at(usage, "completion_tokens_details", "reasoning_tokens")
        or field_at(usage, "reasoning_tokens"),
        cached=field_at(details, "cached_tokens") or field_at(usage, "prompt_cache_hit_tokens"),
        cache_written=field_at(details, "cache_write_tokens")
        or field_at(usage, "cache_creation_input_tokens"),
    )
