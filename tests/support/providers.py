"""Stand-ins for OpenAI, Anthropic and Gemini on loopback.

Each reads a request with its official SDK's types, refuses what its provider documents that it refuses, and
writes its reply with the SDK's types. A script's steps are `Turn`s, or anything that `scripted` takes.
"""

import base64
import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from tests.support.runs import scripted

KEY = "sk-only-for-this-test"
MODELS = {
    "chat": "gpt-4.1",
    "responses": "gpt-5.6",
    "messages": "claude-sonnet-4-6",
    "gemini": "gemini-3-pro-preview",
}
# Every reply bills 1000 tokens of input, 400 of them cached, and 100 of output, 70 of them reasoning.
# Anthropic's also writes 200 of the input to its cache.


@dataclass
class Turn:
    """What the model does. `ending` replaces the API's usual reason for stopping."""

    calls: tuple = ()
    text: str | None = None
    ending: str | None = None


def runs(*commands):
    return Turn(tuple(("run_shell", {"command": command}) for command in commands))


FINISHES = Turn((("finish", {"reason": "done"}),))


class Refused(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refused(message)


_adapter = functools.cache(TypeAdapter)


def _check(kind, body):
    adapter = _adapter(kind)  # It must outlive what it returns, even if another thread's is the one cached.
    _exhaust(adapter.validate_python(body, extra="forbid"))


def _exhaust(value):
    """The SDKs declare lists as Iterable, and pydantic checks those only as they are read."""
    for part in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list | Iterator) else ()
    ):
        _exhaust(part)


def _dump(kind, **fields):
    return kind.model_validate(fields).model_dump(mode="json", by_alias=True, exclude_none=True)


class _Chat:
    def error(self, message):
        return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}

    def check(self, body, path, headers, issued):
        from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

        require(path == "/v1/chat/completions", f"Invalid URL {path}")
        require(headers["Authorization"] == f"Bearer {KEY}", "Incorrect API key")
        # The API takes a tool message's `name`, which the SDK's type leaves out.
        messages = [
            {k: v for k, v in one.items() if (k, one["role"]) != ("name", "tool")} for one in body["messages"]
        ]
        _check(CompletionCreateParamsNonStreaming, body | {"messages": messages})
        require(
            body["model"] != "gpt-5.6" or not body.get("tools") or body.get("reasoning_effort") == "none",
            "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
        )
        made = [call["id"] for one in messages for call in one.get("tool_calls", [])]
        answered = [one["tool_call_id"] for one in messages if one["role"] == "tool"]
        require(sorted(made) == sorted(answered), "tool_calls must be followed by tool messages")

    def reply(self, turn, number, model):
        from openai.types.chat import ChatCompletion

        calls = [
            {
                "id": f"call_{number}_{n}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(sent)},
            }
            for n, (name, sent) in enumerate(turn.calls)
        ]
        message = {"role": "assistant", "content": turn.text, "tool_calls": calls or None}
        ending = turn.ending or ("tool_calls" if calls else "stop")
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        usage |= {
            "prompt_tokens_details": {"cached_tokens": 400},
            "completion_tokens_details": {"reasoning_tokens": 70},
        }
        choices = [{"index": 0, "message": message, "finish_reason": ending}]
        return _dump(
            ChatCompletion,
            id="c",
            object="chat.completion",
            created=1,
            model=model,
            choices=choices,
            usage=usage,
        )


class _Responses(_Chat):
    def check(self, body, path, headers, issued):
        from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

        require(path == "/v1/responses", f"Invalid URL {path}")
        require(headers["Authorization"] == f"Bearer {KEY}", "Incorrect API key")
        _check(ResponseCreateParamsNonStreaming, body)
        items = body["input"]
        sent = {item.get("id"): item for item in items}
        for reasoning, *rest in (reply["output"] for reply in issued):
            kept = [one for one in rest if one["id"] in sent]
            if reasoning["id"] in sent:
                require(kept, f"Item '{reasoning['id']}' was provided without its required following item")
                require(
                    body.get("store", True)
                    or sent[reasoning["id"]].get("encrypted_content") == reasoning["encrypted_content"],
                    "Items are not persisted when `store` is set to false",
                )
            else:
                require(not kept, "An item was provided without its required 'reasoning' item")
        made, answered = (
            sorted(item["call_id"] for item in items if item.get("type") == kind)
            for kind in ("function_call", "function_call_output")
        )
        require(made == answered, "No tool output found for function call")
        for tool in body.get("tools", []):
            closed = tool["parameters"].get("additionalProperties") is False
            require(closed or not tool.get("strict"), "'additionalProperties' is required to be false")

    def reply(self, turn, number, model):
        from openai.types.responses import Response

        summary = [{"type": "summary_text", "text": f"thought {number}"}]
        output = [
            {
                "type": "reasoning",
                "id": f"rs_{number}",
                "summary": summary,
                "encrypted_content": f"sealed{number}",
            }
        ]
        if turn.text:
            content = [{"type": "output_text", "text": turn.text, "annotations": []}]
            said = {"role": "assistant", "status": "completed", "phase": "commentary", "content": content}
            output.append({"type": "message", "id": f"msg_{number}", **said})
        for n, (name, sent) in enumerate(turn.calls):
            call = {"call_id": f"call_{number}_{n}", "name": name, "arguments": json.dumps(sent)}
            output.append({"type": "function_call", "id": f"fc_{number}_{n}", **call})
        usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
        usage["input_tokens_details"] = {"cached_tokens": 400, "cache_write_tokens": 0}
        usage["output_tokens_details"] = {"reasoning_tokens": 70}
        return _dump(
            Response,
            **{
                "id": f"resp_{number}",
                "object": "response",
                "created_at": 1,
                "model": model,
                "output": output,
            },
            **{"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "usage": usage},
            status="incomplete" if turn.ending else "completed",
            incomplete_details=turn.ending and {"reason": turn.ending},
        )


class _Messages:
    def error(self, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def check(self, body, path, headers, issued):
        from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

        require(path.partition("?")[0] == "/v1/messages", f"Not found: {path}")
        require(
            KEY in (headers["x-api-key"], headers.get("Authorization", "").removeprefix("Bearer ")),
            "invalid x-api-key",
        )
        require(headers["anthropic-version"], "anthropic-version: header is required")
        _check(MessageCreateParamsNonStreaming, body)
        require(json.dumps(body).count('"cache_control"') <= 4, "A maximum of 4 blocks with cache_control")
        budget = body.get("thinking", {}).get("budget_tokens")
        require(
            not budget or 1024 <= budget < body["max_tokens"], "max_tokens must be greater than the budget"
        )
        messages = body["messages"]
        require(messages[-1]["role"] == "user", "The conversation must end with a user message")
        for message, following in zip(messages, [*messages[1:], {"content": []}], strict=True):
            blocks = message["content"]
            require(blocks, "all messages must have non-empty content")
            require(
                all(one["text"].strip() for one in blocks if one["type"] == "text"), "text must be non-empty"
            )
            made = [one["id"] for one in blocks if one["type"] == "tool_use"]
            answered = [one.get("tool_use_id", "") for one in following["content"][: len(made)]]
            require(
                sorted(made) == sorted(answered), "tool_use ids without tool_result blocks immediately after"
            )
            for reply in issued:
                if made and made[-1] == reply["content"][-1].get("id"):
                    require(blocks[:2] == reply["content"][:2], "thinking blocks cannot be modified")

    def reply(self, turn, number, model):
        from anthropic.types import Message

        content = [
            {"type": "thinking", "thinking": f"thought {number}", "signature": f"sealed{number}"},
            {"type": "redacted_thinking", "data": f"redacted{number}"},
            *([{"type": "text", "text": turn.text}] if turn.text else []),
            *(
                {"type": "tool_use", "id": f"toolu_{number}_{n}", "name": name, "input": sent}
                for n, (name, sent) in enumerate(turn.calls)
            ),
        ]
        usage = {
            "input_tokens": 400,
            "cache_read_input_tokens": 400,
            "cache_creation_input_tokens": 200,
            "output_tokens": 100,
        }
        ending = turn.ending or ("tool_use" if turn.calls else "end_turn")
        return _dump(
            Message,
            id=f"msg_{number}",
            type="message",
            role="assistant",
            model=model,
            content=content,
            stop_reason=ending,
            usage=usage,
        )


class _Gemini:
    def error(self, message):
        return {"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}

    def check(self, body, path, headers, issued):
        from google.genai import types

        require(
            path.startswith("/v1beta/models/") and path.endswith(":generateContent"), f"Not found: {path}"
        )
        require(headers["x-goog-api-key"] == KEY, "API key not valid. API_KEY_INVALID")
        fields = {
            "contents": list[types.Content],
            "systemInstruction": types.Content,
            "tools": list[types.Tool],
            "toolConfig": types.ToolConfig,
            "generationConfig": types.GenerationConfig,
            "safetySettings": list[types.SafetySetting],
        }
        require(body.keys() <= fields.keys(), f"Unknown name in {sorted(body)}: Cannot find field")
        read = {name: _adapter(fields[name]).validate_json(json.dumps(part)) for name, part in body.items()}
        contents = read["contents"]
        signatures = {f"sealed{number}".encode() for number in range(1, len(issued) + 1)}
        for content, following in zip(contents, [*contents[1:], types.Content(parts=[])], strict=True):
            require(content.parts, "contents.parts must not be empty")
            made = [part for part in content.parts if part.function_call]
            require(
                not made or made[0].thought_signature in signatures,
                "Function call is missing a thought_signature",
            )
            answered = [part.function_response.name for part in following.parts if part.function_response]
            require(
                [part.function_call.name for part in made] == answered,
                "function responses must match the calls",
            )

    def reply(self, turn, number, model):
        from google.genai import types

        parts = [{"text": turn.text}] if turn.text else []
        calls = [{"function_call": {"name": name, "args": sent}} for name, sent in turn.calls]
        for signed in (calls or parts)[:1]:
            signed["thought_signature"] = f"sealed{number}".encode()
        content = {"role": "model", "parts": [{"text": f"thought {number}", "thought": True}, *parts, *calls]}
        usage = {"prompt_token_count": 1000, "cached_content_token_count": 400, "total_token_count": 1100}
        usage |= {"candidates_token_count": 30, "thoughts_token_count": 70}
        candidates = [{"content": content, "finish_reason": turn.ending or "STOP"}]
        return _dump(
            types.GenerateContentResponse, candidates=candidates, usage_metadata=usage, model_version=model
        )


PROVIDERS = {"chat": _Chat(), "responses": _Responses(), "messages": _Messages(), "gemini": _Gemini()}


def sealed(api, number):
    """The reasoning of that reply, as it appears in a request."""
    return base64.b64encode(f"sealed{number}".encode()).decode() if api == "gemini" else f"sealed{number}"


@contextmanager
def provider(api, *script):
    """`server.refusals` lists what it refused. `server.url` is the address as the provider's docs give it."""
    stand_in, issued = PROVIDERS[api], []

    def checked(step):
        def answer(request):
            try:
                stand_in.check(request, server.requests[-1]["path"], server.headers[-1], issued)
            except (Refused, ValidationError) as refusal:
                server.refusals.append(str(refusal))
                return 400, stand_in.error(str(refusal))
            if not isinstance(step, Turn):
                return step(request) if callable(step) else step
            issued.append(stand_in.reply(step, len(issued) + 1, "served-1"))
            return 200, issued[-1]

        return answer

    with scripted(*map(checked, script)) as server:
        server.refusals = []
        server.url = server.url if api in ("chat", "responses") else f"http://{server.address}"
        yield server
