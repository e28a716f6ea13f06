"""Where an `llm:` agent's requests go: which API, at which address, with which key."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from kubedrill.agent.request import AgentRequest
from kubedrill.formats.errors import BadInput
from kubedrill.formats.extras import require_extra


@dataclass(frozen=True)
class _Api:
    url: str
    url_variable: str
    key_variables: tuple[str, ...]  # The first that is set counts.
    path: str  # What its SDK appends to an address. Users paste addresses with and without it.
    reserved: tuple[str, ...]  # The request's fields that carry the conversation.
    extra: tuple[str, str] | None = None  # The extra, and a module that it installs.


_OPENAI = "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)
APIS = {
    "chat": _Api(*_OPENAI, "/chat/completions", ()),
    "responses": _Api(
        *_OPENAI, "/responses", ("input", "previous_response_id", "conversation", "background")
    ),
    "messages": _Api(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY",),
        "/v1(/messages)?",
        ("system",),
        ("anthropic", "anthropic"),
    ),
    "gemini": _Api(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "/v1beta(/models)?",
        ("contents", "systemInstruction"),
        ("gemini", "google.genai"),
    ),
}
_BY_NAME = {
    "messages": r"claude",
    "gemini": r"(models/)?gemini",
    "responses": r"(ft:)?(gpt-([5-9]|[12]\d)|o\d|codex)",  # OpenAI's reasoning models.
}
_VENDOR = re.compile(r"^(openai|anthropic|google|gemini)/", re.IGNORECASE)
# Fields of Chat Completions that the Responses API has nothing for.
_CHAT_ONLY = {
    *("audio", "frequency_penalty", "logit_bias", "logprobs", "modalities", "n", "prediction"),
    *("presence_penalty", "response_format", "seed", "stop", "web_search_options"),
}


@dataclass(frozen=True)
class ModelTarget:
    api: str
    model: str
    url: str  # Its query, if it has one, is Azure's `api-version`.
    key: str | None = field(repr=False)

    def without_key(self, text: str) -> str:
        """Some providers quote the key that they refuse."""
        return text.replace(self.key, "[key]") if self.key else text


def model_target(request: AgentRequest, model: str) -> ModelTarget:
    name = _api(request, model)
    api = APIS[name]
    reserved = ("model", "messages", "tools", "stream", *api.reserved)
    if taken := [option for option in request.model_options if option in reserved]:
        raise BadInput(f"--model-option cannot set {taken[0]}")
    if api.extra:
        require_extra(*api.extra, f"{request.name}, through the {name} API,")
    if given := request.base_url or os.environ.get(api.url_variable):
        url = _address(given, api)
        azure = ("AZURE_OPENAI_API_KEY",) if urlsplit(url).query else ()
        return ModelTarget(name, model, url, _key(*azure, *api.key_variables))
    if not (key := _key(*api.key_variables)):
        raise BadInput(f"set {api.key_variables[-1]}, or name an endpoint that needs no key with --base-url")
    return ModelTarget(name, _VENDOR.sub("", model), api.url, key)


def _api(request: AgentRequest, model: str) -> str:
    if request.api is not None:
        if (name := request.api.strip().lower()) not in APIS:
            raise BadInput(f"--api is chat, responses, messages or gemini, and {request.api!r} is not")
        return name
    if request.base_url or os.environ.get("OPENAI_BASE_URL"):
        return "chat"
    bare = _VENDOR.sub("", model).lower()
    name = next((name for name, pattern in _BY_NAME.items() if re.match(pattern, bare)), "chat")
    return "chat" if name == "responses" and _CHAT_ONLY & request.model_options.keys() else name


def _key(*variables: str) -> str | None:
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise BadInput(f"{variable} holds a character that no key has")
            return key
    return None


def _address(given: str, api: _Api) -> str:
    try:
        url = urlsplit(given.strip())
        well_formed = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        well_formed = False
    if not well_formed:
        raise BadInput("--base-url is not a URL such as http://localhost:8080/v1")
    azure = not api.extra and list(dict(parse_qsl(url.query, keep_blank_values=True))) == ["api-version"]
    if url.username or url.password or (url.query and not azure):
        raise BadInput(
            "--base-url is saved with the run, so it may hold no login or query, other than Azure's "
            f"api-version. Use {api.key_variables[-1]}."
        )
    return url._replace(path=re.sub(f"{api.path}$", "", url.path.rstrip("/"))).geturl()
