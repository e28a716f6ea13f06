"""OpenAI's Responses, Anthropic's Messages and Gemini: Stirrup's conversation, sent by Pydantic AI."""

from dataclasses import replace
from itertools import groupby
from typing import Any, cast

import stirrup
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from stirrup import AssistantBlock, AssistantMessage, ChatMessage, Tool

from kubedrill.agent.llm.reply import ModelReply, call_arguments, text_of
from kubedrill.agent.llm.tokens import token_count


class NativeClient:
    def __init__(self, model: Model[Any], settings: dict[str, Any]) -> None:
        self._model, self._settings = model, cast(ModelSettings, settings)

    async def ask(self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]]) -> ModelReply:
        offered = [
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=tool.parameters.model_json_schema(),
            )
            for tool in tools.values()
        ]
        response = await model_request(
            self._model,
            _history(messages),
            model_settings=self._settings,
            model_request_parameters=ModelRequestParameters(function_tools=offered),
        )
        return _reply(response)


def _history(messages: list[ChatMessage]) -> list[ai.ModelMessage]:
    history: list[ai.ModelMessage] = []
    calls: list[str] = []
    for from_model, group in groupby(messages, lambda message: isinstance(message, AssistantMessage)):
        if from_model:
            replies = [cast(AssistantMessage, message).metadata["original"] for message in group]
            calls = [call.tool_call_id for call in replies[-1].tool_calls]
            history += replies
            continue
        # Stirrup runs `finish` last, and Gemini wants the results in the order of the calls.
        order = {identifier: place for place, identifier in enumerate(calls)}
        ordered = sorted(group, key=lambda one: order.get(getattr(one, "tool_call_id", ""), len(calls)))
        history.append(ai.ModelRequest(parts=[_request_part(message) for message in ordered]))
    return history


def _request_part(message: ChatMessage) -> ai.ModelRequestPart:
    text = str(message.content)
    if isinstance(message, stirrup.ToolMessage):
        return ai.ToolReturnPart(
            tool_name=message.name or "", content=text, tool_call_id=message.tool_call_id
        )
    return (
        ai.SystemPromptPart(text) if isinstance(message, stirrup.SystemMessage) else ai.UserPromptPart(text)
    )


def _reply(response: ai.ModelResponse) -> ModelReply:
    details, usage = response.provider_details or {}, response.usage
    ending = details.get("finish_reason") or response.finish_reason
    if details.get("refusal") and not details.get("finish_reason"):  # The model's words, and no filter's.
        response, ending = replace(response, parts=[ai.TextPart(details["refusal"])]), "stop"
    if not (response.parts or ending):
        raise ValueError("it holds no message")
    blocks: list[AssistantBlock] = []
    for part in response.parts:
        if isinstance(part, ai.ToolCallPart):
            part.tool_name, part.args = text_of(part.tool_name) or "unnamed", call_arguments(part.args or {})
            blocks.append(
                stirrup.ToolCall(tool_call_id=part.tool_call_id, name=part.tool_name, arguments=part.args)
            )
        elif isinstance(part, ai.TextPart | ai.ThinkingPart):
            part.content = text = text_of(part.content)
            if text and isinstance(part, ai.TextPart):
                blocks.append(stirrup.TextBlock(text=text))
            elif text:
                blocks.append(stirrup.ReasoningBlock(content=text))
    if all(isinstance(block, stirrup.ReasoningBlock) for block in blocks):
        response = replace(response, parts=[])  # OpenAI refuses reasoning that led to nothing.
    tokens = token_count(
        usage.input_tokens or None,  # Pydantic AI has zeros for a reply without usage.
        usage.output_tokens,
        reasoning=usage.details.get("reasoning_tokens"),
        cached=usage.cache_read_tokens,
        cache_written=usage.cache_write_tokens,
    )
    return ModelReply(blocks, response, tokens, text_of(response.model_name) or None, text_of(ending).lower())
