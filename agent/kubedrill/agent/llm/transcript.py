"""Stirrup's logger, writing each step to the trial's transcript as it happens."""

from typing import Any, Self

from stirrup import AssistantMessage, ReasoningBlock, TextBlock, ToolCall, ToolMessage, UserMessage
from stirrup.utils.logging import AgentLoggerBase

from kubedrill.agent.attempt import Journal


class Transcript(AgentLoggerBase):
    depth = 0

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.turns = 0

    def note(self, heading: str, text: object = "") -> None:
        self._journal.write(f"--- {heading}\n{str(text).rstrip()}\n\n".encode(errors="replace"))

    def task_message(self, task: str | list[Any]) -> None:
        self.note("task", task)

    def assistant_message(self, turn: int, max_turns: int, assistant_message: AssistantMessage) -> None:
        self.turns += 1
        lines = []
        for block in assistant_message.blocks:
            match block:
                case ReasoningBlock():
                    lines.append(f"(thinking) {block.content}")
                case TextBlock():
                    lines.append(block.text)
                case ToolCall():
                    lines.append(f"{block.name} {block.arguments}")
        self.note(f"turn {turn} of {max_turns}", "\n".join(lines))

    def tool_result(self, tool_message: ToolMessage) -> None:
        self.note(f"result of {tool_message.name}", tool_message.content)

    def user_message(self, user_message: UserMessage) -> None:
        self.note("harness", user_message.content)

    def context_summarization_complete(self, summary: str, bridge: str) -> None:
        self.note("the context is replaced by the model's summary", summary)

    def __enter__(self) -> Self:
        return self

    def _ignore(self, *_: Any, **__: Any) -> None:
        """The rest is for a live display."""

    __exit__ = on_step = context_summarization_start = debug = info = warning = error = _ignore
