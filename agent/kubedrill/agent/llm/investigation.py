"""One conversation under ITBench-AA's protocol: `run_shell` and `finish`, within a number of turns."""

import logging
import time
from typing import Any

import stirrup
from pydantic import BaseModel, Field
from stirrup import AssistantMessage, ChatMessage, ContextOverflowError, TokenUsage, Tool, ToolResult

from kubedrill.agent import shell
from kubedrill.agent.attempt import Assignment, FatalToRun, NotScored
from kubedrill.agent.danger import dangerous
from kubedrill.agent.llm.endpoint import Endpoint
from kubedrill.agent.llm.failures import RequestTooLarge
from kubedrill.agent.llm.prices import tariff
from kubedrill.agent.llm.reply import ModelReply
from kubedrill.agent.llm.target import ModelTarget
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
        self, target: ModelTarget, settings: RunSettings, assignment: Assignment, workspace: Workspace
    ) -> None:
        assert settings.context_window
        self.model_slug, self.context_window_tokens = target.model, settings.context_window
        self._settings, self._assignment, self._workspace = settings, assignment, workspace
        self._transcript = Transcript(assignment.journal)
        self._endpoint = Endpoint(
            target, settings, assignment, self._bill, lambda text: self._transcript.note("harness", text)
        )
        self._tariff = tariff(target, settings.price)
        self._began = time.monotonic()
        cost = 0.0 if self._tariff else None
        self._usage = Usage(
            commands=0, dangerous=[], input_tokens=0, cached_tokens=0, output_tokens=0, cost=cost
        )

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
            cause = error.__context__ if isinstance(error.__context__, ContextOverflowError) else error
            if not self._transcript.turns:
                raise FatalToRun(f"the prompt alone does not fit the model's context: {cause}") from error
            if isinstance(cause, RequestTooLarge):
                raise NotScored(f"the endpoint refuses a request of this size: {cause}") from error
            limit = "its context was full, even for a summary"
        except RuntimeError as error:
            if "cannot summarize" not in str(error):  # Stirrup has no class for this.
                raise
            limit = "its context was full, and it wrote no summary"
        finally:
            self._account(limit_hit=limit)
            await self._endpoint.close()
        return limit

    async def generate(
        self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]]
    ) -> AssistantMessage:
        if self._seconds_left() < 0:
            raise _OutOfTime
        reply = await self._endpoint.ask(messages, tools)
        used = (
            TokenUsage(input=reply.tokens.input, answer=reply.tokens.output) if reply.tokens else TokenUsage()
        )
        return AssistantMessage(blocks=reply.blocks, token_usage=used, metadata={"original": reply.original})

    def _seconds_left(self) -> float:
        """A provider's failures do not use up the agent's time."""
        return self._began + self._assignment.seconds + self._endpoint.seconds_lost - time.monotonic()

    def _run(self, arguments: ShellArguments) -> ToolResult[None]:
        self._account(
            commands=(self._usage.commands or 0) + 1,
            dangerous=[*(self._usage.dangerous or []), *dangerous([arguments.command])],
        )
        seconds = max(1, self._seconds_left())
        return ToolResult(
            content=shell.run_shell(self._workspace, arguments.command, seconds, self._assignment.stop)
        )

    def _bill(self, reply: ModelReply) -> None:
        """Once a reply has come without its usage, the totals are unknown."""
        tokens, totals = reply.tokens, {}
        for name, more in (
            ("input_tokens", tokens and tokens.input),
            ("cached_tokens", tokens and tokens.cached),
            ("output_tokens", tokens and tokens.output),
            ("cost", tokens and self._tariff and self._tariff(tokens)),
        ):
            before = getattr(self._usage, name)
            totals[name] = None if None in (before, more) else before + more
        self._account(served_model=reply.model or self._usage.served_model, **totals)

    def _account(self, **news: object) -> None:
        news |= {"seconds": time.monotonic() - self._began, "turns": self._transcript.turns}
        self._usage = self._usage.model_copy(update=news)
        self._assignment.journal.account(self._usage)
