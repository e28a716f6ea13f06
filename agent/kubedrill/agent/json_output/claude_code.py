"""`claude -p` with `--output-format json` or `stream-json`. The Agent SDK's SDKMessage is the format."""

import json
from typing import Any, Literal

from pydantic import BaseModel, Field

from kubedrill.agent.json_output.events import Amount, Count, Each, Maybe, Text, events_of
from kubedrill.agent.reported import Printed, Reported

_NO_MODEL = "<synthetic>"  # Of a message that Claude Code wrote itself, to tell of an error.


class _Input(BaseModel):
    command: Maybe[Text] = None


class _Block(BaseModel):
    type: str
    id: Maybe[str] = None
    name: Maybe[str] = None
    text: Maybe[Text] = None
    input: Maybe[_Input] = None


class _Message(BaseModel):
    model: Maybe[Text] = None
    content: Each[_Block] = []


class _Tokens(BaseModel):
    """The three kinds of input do not overlap."""

    input_tokens: Count = Field(validation_alias="inputTokens")
    cache_read_input_tokens: Count = Field(0, validation_alias="cacheReadInputTokens")
    cache_creation_input_tokens: Count = Field(0, validation_alias="cacheCreationInputTokens")
    output_tokens: Count = Field(validation_alias="outputTokens")

    model_config = {"validate_by_name": True}


class _Event(BaseModel):
    type: Literal["system", "assistant", "result"]
    session_id: Maybe[str] = None
    subtype: Maybe[str] = None
    message: Maybe[_Message] = None
    parent_tool_use_id: Maybe[str] = None  # Set for a subagent.
    error: Maybe[Text] = None
    is_error: Maybe[bool] = None
    terminal_reason: Maybe[str] = None
    result: Maybe[Text] = None
    structured_output: Any = None
    num_turns: Maybe[Count] = None
    total_cost_usd: Maybe[Amount] = None
    usage: Maybe[_Tokens] = None
    by_model: Maybe[dict[Text, _Tokens]] = Field(None, validation_alias="modelUsage")


def read_claude_code(found: list[dict[str, Any]]) -> Printed | None:
    events = events_of(_Event, found)
    if not any(one.session_id or one.num_turns for one in events):
        return None
    replies = [one for one in events if one.message and one.message.model != _NO_MODEL]
    own = [one.message for one in replies if one.message and not one.parent_tool_use_id]
    results = [one for one in events if one.type == "result"]
    # A session's cost and `modelUsage` are running totals, and include its subagents.
    totals = list({one.session_id: one for one in results}.values())
    by_model = [pair for one in totals for pair in (one.by_model or {}).items()]
    tokens = [used for _, used in by_model] or [one.usage for one in results if one.usage]
    costs = [one.total_cost_usd for one in totals if one.total_cost_usd is not None]
    turns = [one.num_turns for one in results if one.num_turns is not None]
    busiest = max(by_model, key=lambda pair: pair[1].output_tokens)[0] if by_model else None
    calls = _tool_calls([one.message for one in replies if one.message])
    usage = Reported(
        model=own[-1].model if own else busiest,
        turns=sum(turns) if turns else len(_tool_calls(own)) or None,
        commands=None if events == results else list(filter(None, map(_command, calls))),
        cost=sum(costs) if costs else None,
        **(_summed(tokens) if tokens else {}),
    )
    said = [block.text for message in own for block in message.content]
    said += [part for one in results for part in (one.result, _structured(one))]
    return Printed(usage, "\n".join(filter(None, said)), _provider_failure(events[-1], results, bool(own)))


def _tool_calls(messages: list[_Message]) -> list[_Block]:
    return [block for message in messages for block in message.content if block.type == "tool_use"]


def _command(call: _Block) -> str | None:
    return call.input.command if call.name == "Bash" and call.input else None


def _summed(tokens: list[_Tokens]) -> dict[str, Any]:
    cached = sum(one.cache_read_input_tokens for one in tokens)
    return {
        "input_tokens": cached + sum(one.input_tokens + one.cache_creation_input_tokens for one in tokens),
        "cached_tokens": cached,
        "output_tokens": sum(one.output_tokens for one in tokens),
    }


def _structured(result: _Event) -> str | None:
    """What `--json-schema` asked for."""
    return None if result.structured_output is None else json.dumps(result.structured_output)


def _provider_failure(last: _Event, results: list[_Event], replied: bool) -> str | None:
    """Running out of turns, budget or context is the agent's own doing."""
    if not results:
        return (last.error or "no reply") if last.subtype == "api_retry" and not replied else None
    end = results[-1]
    text = end.result or "no reason given"
    full = end.terminal_reason == "prompt_too_long" or text.startswith("Prompt is too long")
    return text if end.is_error and end.subtype == "success" and not full else None
