"""`llm:MODEL`. The key stays in this process: it is neither saved nor passed to the sandbox."""

import asyncio
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Self

from kubedrill.agent.attempt import Assignment, NoAnswer, written_answer
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.llm.options import check_options
from kubedrill.agent.llm.prices import tariff
from kubedrill.agent.llm.target import ModelTarget, model_target
from kubedrill.agent.request import AgentRequest
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings


@dataclass(frozen=True)
class LlmAgent:
    name: str
    settings: RunSettings
    prompt: str
    target: ModelTarget
    api_was_named: bool
    equipment: Equipment = field(default_factory=Equipment)

    @property
    def priced(self) -> bool:
        return tariff(self.target, self.settings.price) is not None

    def resuming(self, begun: RunSettings) -> Self:
        """A run that was begun through Chat Completions stays there, unless --api asks for another."""
        if begun.api is None and self.target.api == "responses" and not self.api_was_named:
            settings = self.settings.model_copy(update={"api": None})
            return replace(self, settings=settings, target=replace(self.target, api="chat"))
        return self

    def attempt(self, assignment: Assignment) -> bytes | NoAnswer:
        from kubedrill.agent.llm.investigation import Investigation  # Seconds of imports.

        with assignment.sandbox.workspace(assignment.snapshot) as workspace:
            investigation = Investigation(self.target, self.settings, assignment, workspace)
            limit = asyncio.run(investigation.conduct(self.prompt + assignment.briefing))
            return written_answer(workspace, limit or "it called finish")


def llm_agent(request: AgentRequest) -> LlmAgent:
    model = request.required_argument("a model, as in llm:gpt-5")
    request.refuse_equipment()
    if not find_spec("stirrup"):
        raise BadInput("this operator has no LLM agent. Fetch the incident, and use `kubedrill eval`.")
    target = model_target(request, model)
    check_options(target.api, request.model_options)
    complete = replace(
        request,
        api=None if target.api == "chat" else target.api,
        base_url=target.url,
        max_turns=request.max_turns or 100,
        context_window=request.context_window or 128_000,
    )
    settings = complete.settings(default_time_limit=3600)
    return LlmAgent(request.name, settings, request.prompt, target, api_was_named=request.api is not None)
