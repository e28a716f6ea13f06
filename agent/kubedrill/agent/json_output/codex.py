"""`codex exec --json`. The Codex SDK's ThreadEvent is the format."""

from typing import Any

from pydantic import BaseModel, Field

from kubedrill.agent.json_output.events import Count, Maybe, Text, events_of
from kubedrill.agent.reported import Printed, Reported

_TOOL_CALLS = {"command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search"}


class _Item(BaseModel):
    id: str
    type: str
    text: Maybe[Text] = None
    command: Maybe[Text] = None


class _Tokens(BaseModel):
    """The input includes what was cached, and the output includes the reasoning."""

    input_tokens: Count
    cached_input_tokens: Count = 0
    output_tokens: Count


class _Error(BaseModel):
    message: Text


class _Event(BaseModel):
    type: str = Field(pattern=r"^((thread|turn|item)\.\w+|error)$")
    item: Maybe[_Item] = None
    usage: Maybe[_Tokens] = None
    error: Maybe[_Error] = None
    message: Maybe[Text] = None
    thread_id: Maybe[str] = None


def read_codex(found: list[dict[str, Any]]) -> Printed | None:
    events = events_of(_Event, found)
    if not any(one.thread_id or one.usage for one in events):
        return None
    # An item is told of as it starts and as it ends. Each `codex exec` numbers its own from 0.
    items: dict[tuple[int, str], _Item] = {}
    totals: dict[str | None, _Tokens] = {}
    began, thread = 0, None
    for position, event in enumerate(events):
        if event.thread_id:
            began, thread = position, event.thread_id
        if event.item:
            items[began, event.item.id] = event.item
        if event.usage:
            totals[thread] = event.usage  # It is the thread's so far.
    calls = [item for item in items.values() if item.type in _TOOL_CALLS]
    said = [item.text for item in items.values() if item.type == "agent_message" and item.text]
    usage = Reported(
        # To Codex the whole task is one turn. This is how Claude Code counts.
        turns=len(calls) + sum(one.type == "turn.completed" for one in events),
        commands=[item.command for item in calls if item.command],
        input_tokens=sum(one.input_tokens for one in totals.values()) if totals else None,
        cached_tokens=sum(one.cached_input_tokens for one in totals.values()) if totals else None,
        output_tokens=sum(one.output_tokens for one in totals.values()) if totals else None,
    )
    return Printed(usage, "\n".join(said), _provider_failure(events[-1], bool(calls or said)))


def _provider_failure(last: _Event, replied: bool) -> str | None:
    """Running out of context is the agent's own doing."""
    if last.type == "turn.failed":
        text = last.error.message if last.error else "no reason given"
        return None if "context window" in text or "context_length_exceeded" in text else text
    return last.message if last.type == "error" and not replied else None
