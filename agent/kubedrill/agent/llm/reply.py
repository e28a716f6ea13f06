"""What every API's reply is read into, and the client that each API has."""

import json
from dataclasses import dataclass
from typing import Any, Protocol

from stirrup import AssistantBlock, ChatMessage, Tool

from kubedrill.agent.llm.tokens import TokenCount

UNREADABLE = "unreadable"


@dataclass(frozen=True)
class ModelReply:
    blocks: list[AssistantBlock]
    original: Any  # What the client that read it sends back in later requests, with the reasoning.
    tokens: TokenCount | None
    model: str | None
    ending: str  # Why the reply stopped, in the API's word, in lower case.
    from_ollama: bool = False


class ApiClient(Protocol):
    async def ask(self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]]) -> ModelReply:
        """Makes one request. An earlier reply's `original` is under that name in its message's metadata."""


def text_of(value: object) -> str:
    """Nothing, unless it is text. Half of a surrogate pair could be neither saved nor sent back."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def call_arguments(sent: object) -> str:
    """Servers refuse a history that holds broken JSON, so it is wrapped. The tool then refuses it."""
    try:
        parsed = json.loads(sent) if isinstance(sent, str) else sent
    except (ValueError, RecursionError):
        parsed = None
    whole = parsed if isinstance(parsed, dict) else {UNREADABLE: sent}
    return text_of(json.dumps(whole, ensure_ascii=False))


def field_at(document: object, *path: str | int) -> Any:
    """None wherever the JSON has another shape."""
    for step in path:
        try:
            document = document[step] if isinstance(document, dict | list) else None  # type: ignore[index]
        except (LookupError, TypeError):
            return None
    return document
