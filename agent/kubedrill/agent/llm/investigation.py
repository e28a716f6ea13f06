"""One conversation under ITBench-AA's protocol: `run_shell` and `finish`, within a number of turns."""

import logging
import time
from typing import Any

import stirrup
from pydantic import BaseModel, Field
from stirrup import AssistantMessage, ChatMessage, ContextOverflowError, TokenUsage, Tool, ToolResult

from kubedrill.agent import shell
from kubedrill.agent.attempt import Assignment, FatalToRun
from kubedrill.agent.danger import dangerous
from kubedrill.agent.llm.endpoint import Endpoint, Reply
from kubedrill.agent.llm.transcript import Transcript
from kubedrill.agent.sandbox import Workspace
from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.run import RunSettings
from kubedrill.formats.trial import Usage

logging.getLogger("stirrup").addHandler(logging.NullHandler())  # What it would print is in the trial.


class ShellArguments(BaseModel):
    command: str = Field(description="The bash command.")


class FinishArguments(BaseModel):
    reason: str = Field(description="Your conclusion, in a sentence.")


class _OutOfTime(Exception):
    pass


class Investigation:
    """It is also Stirrup's client, and so sees every request, those for summaries too."""

    max_tokens = 0  # Unused: --model-option sets a limit where one is wanted.

    def __init__(
        self, model: str, settings: RunSettings, key: str | None, assignment: Assignment, workspace: Workspace
    ) -> None:
        assert settings.context_window
        self.model_slug, self.context_window_tokens = model, settings.context_window
        self._settings, self._assignment, self._workspace = settings, assignment, workspace
        self._endpoint = Endpoint(model, settings, key, assignment.stop)
        self._transcript = Transcript(assignment.journal)
        self._began = time.monotonic()
        self._deadline = self._began + assignment.seconds
        self._usage = Usage(commands=0, dangerous=[], input_tokens=0, cached_tokens=0, output_tokens=0)

    async def conduct(self, prompt: str) -> str | None:
        """The limit that ended it, if one did."""
        assert self._settings.max_turns
        finishing = f"Ends the investigation. Call it once your answer is in {ANSWER_FILE}."
        agent = stirrup.Agent(
            client=self,
            name="investigator",
            max_turns=self._settings.max_turns,
            tools=[
                Tool(
                    name="run_shell",
                    description=shell.DESCRIPTION,
                    parameters=ShellArguments,
                    executor=self._run,
                )
            ],
            finish_tool=Tool[FinishArguments, None](
                name="finish",
                description=finishing,
                parameters=FinishArguments,
                executor=lambda _: ToolResult(content="Finished."),
            ),
            logger=self._transcript,
        )
        limit = None
        try:
            finished, _, _ = await agent.run(prompt)
            limit = None if finished else f"it used all {self._settings.max_turns} turns"
        except _OutOfTime:
            limit = f"it ran for more than {self._assignment.seconds} s"
        except ContextOverflowError as error:
            if not self._transcript.turns:
                raise FatalToRun(
                    f"the prompt alone does not fit the model's context: {error.__context__}"
                ) from error
            limit = "its context was full, even for a summary"
        finally:
            self._account(limit_hit=limit)
            await self._endpoint.close()
        return limit

    async def generate(
        self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]]
    ) -> AssistantMessage:
        asked = time.monotonic()
        if asked > self._deadline:
            raise _OutOfTime
        self._assignment.journal.require_funds()
        reply = await self._endpoint.ask(messages, tools)
        if reply.retries:  # A provider's bad day is not the agent's time.
            self._deadline += time.monotonic() - asked
            self._transcript.note("harness", f"The endpoint answered at try {reply.retries + 1}.")
        return AssistantMessage(blocks=reply.blocks, token_usage=self._count(reply))

    def _run(self, arguments: ShellArguments) -> ToolResult[None]:
        self._account(
            commands=(self._usage.commands or 0) + 1,
            dangerous=[*(self._usage.dangerous or []), *dangerous([arguments.command])],
        )
        seconds = max(1, self._deadline - time.monotonic())
        return ToolResult(
            content=shell.run_shell(self._workspace, arguments.command, seconds, self._assignment.stop)
        )

    def _count(self, reply: Reply) -> TokenUsage:
        """Once a reply has come without its usage, the totals are unknown."""
        usage = reply.completion.usage
        sent, received = getattr(usage, "prompt_tokens", None), getattr(usage, "completion_tokens", None)
        cached = getattr(getattr(usage, "prompt_tokens_details", None), "cached_tokens", None) or 0
        totals = {}
        for name, count in (("input_tokens", sent), ("cached_tokens", cached), ("output_tokens", received)):
            before = getattr(self._usage, name)
            totals[name] = None if None in (before, count, sent) else before + count
        self._account(served_model=reply.completion.model, **totals)
        return TokenUsage(input=sent or 0, answer=received or 0)

    def _account(self, **news: object) -> None:
        usage, price = self._usage.model_copy(update=news), self._settings.price
        self._usage = usage.model_copy(
            update={
                "seconds": time.monotonic() - self._began,
                "turns": self._transcript.turns,
                "cost": price and price.of(usage.input_tokens, usage.cached_tokens, usage.output_tokens),
            }
        )
        self._assignment.journal.account(self._usage)
