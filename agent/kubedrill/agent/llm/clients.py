"""A client for each API, on its official SDK. No SDK retries: `endpoint.py` does, in one way for all."""

import uuid
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from kubedrill.agent.llm.chat import ChatClient
from kubedrill.agent.llm.options import translated
from kubedrill.agent.llm.reply import ApiClient
from kubedrill.agent.llm.target import APIS, ModelTarget

type _Options = dict[str, Any]


def _openai(target: ModelTarget, http: httpx2.AsyncClient) -> openai.AsyncOpenAI:
    url, _, azure = target.url.partition("?")
    return openai.AsyncOpenAI(
        api_key=target.key or "none",
        base_url=url,
        default_query=dict(parse_qsl(azure)),
        default_headers={"api-key": target.key} if azure and target.key else None,
        max_retries=0,
        http_client=http,
    )


def _chat(target: ModelTarget, options: _Options, http: httpx2.AsyncClient) -> ApiClient:
    return ChatClient(_openai(target, http), target.model, options)


def _responses(target: ModelTarget, options: _Options, http: httpx2.AsyncClient) -> ApiClient:
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    from kubedrill.agent.llm.native import NativeClient

    # Pydantic AI knows reasoning models by name, and an Azure deployment may have any name.
    reasons = not target.model.lower().removeprefix("ft:").startswith(("gpt-3", "gpt-4", "chatgpt"))
    model = OpenAIResponsesModel(
        target.model,
        provider=OpenAIProvider(openai_client=_openai(target, http)),
        profile=OpenAIModelProfile(
            openai_supports_encrypted_reasoning_content=reasons, openai_supports_phase=True
        ),
    )
    settings, fields = translated("responses", options)
    ours = {
        "openai_store": False,  # The reasoning comes encrypted instead, which every account allows.
        "openai_send_reasoning_ids": True,
        "openai_prompt_cache_diagnostics": False,
        "openai_prompt_cache_key": uuid.uuid4().hex,  # It sends a trial's requests to one cache.
    }
    return NativeClient(model, ours | settings | {"extra_body": fields})


def _messages(target: ModelTarget, options: _Options, http: httpx2.AsyncClient) -> ApiClient:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    from kubedrill.agent.llm.native import NativeClient

    # The SDK sends the key as a bearer token. Other servers of this API may know only its older header.
    older = {"x-api-key": target.key} if target.key and target.url != APIS["messages"].url else None
    sdk = AsyncAnthropic(
        api_key=target.key or "none",
        base_url=target.url,
        default_headers=older,
        max_retries=0,
        http_client=http,
    )
    model = AnthropicModel(target.model, provider=AnthropicProvider(anthropic_client=sdk))
    settings, fields = translated("messages", options)
    ours: _Options = {"anthropic_cache": True}
    # It is the default too, but Pydantic AI then streams the reply, and failures are read from whole ones.
    if most := model.profile.get("anthropic_max_output_tokens"):
        ours["max_tokens"] = most
    return NativeClient(model, ours | settings | {"extra_body": fields})


def _gemini(target: ModelTarget, options: _Options, http: httpx2.AsyncClient) -> ApiClient:
    from google.genai import Client, types
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    from kubedrill.agent.llm.native import NativeClient

    settings, fields = translated("gemini", options)
    route = types.HttpOptions(base_url=target.url, httpx_async_client=http, extra_body=fields)
    sdk = Client(vertexai=False, api_key=target.key or "none", http_options=route)
    return NativeClient(GoogleModel(target.model, provider=GoogleProvider(client=sdk)), settings)


CLIENTS: dict[str, Callable[[ModelTarget, _Options, httpx2.AsyncClient], ApiClient]] = {
    "chat": _chat,
    "responses": _responses,
    "messages": _messages,
    "gemini": _gemini,
}
