"""`llm:MODEL`. The key stays in this process: it is neither saved nor passed to the sandbox."""

import asyncio
from dataclasses import dataclass, field

from kubedrill.agent.attempt import Assignment, NoAnswer, written_answer
from kubedrill.agent.equipment import Equipment
from kubedrill.formats.run import Settings


@dataclass(frozen=True)
class LlmAgent:
    name: str
    settings: Settings
    prompt: str
    model: str
    key: str | None = field(repr=False)
    equipment: Equipment = field(default_factory=Equipment)

    def attempt(self, assignment: Assignment) -> bytes | NoAnswer:
        from kubedrill.agent.llm.investigation import Investigation  # Seconds of imports.

        with assignment.sandbox.workspace(assignment.snapshot) as workspace:
            investigation = Investigation(self.model, self.settings, self.key, assignment, workspace)
            limit = asyncio.run(investigation.conduct(self.prompt + assignment.briefing))
            return written_answer(workspace, limit or "it called finish")
