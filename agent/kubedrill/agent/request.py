"""What a user asked for with `--agent KIND:ARGUMENT` and the options beside it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from kubedrill.agent.equipment import Equipment
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import Price, RunSettings


@dataclass(frozen=True)
class AgentRequest:
    """Each kind of agent is made from one of these, and refuses the options that it would ignore."""

    kind: str
    argument: str | None  # None where there was no colon.
    prompt: str  # The task's text.
    time_limit: int | None = None
    price: Price | None = None
    base_url: str | None = None
    model_options: Mapping[str, Any] = field(default_factory=dict)
    max_turns: int | None = None
    context_window: int | None = None
    equipment: Equipment = field(default_factory=Equipment)
    api: str | None = None
    tools: Literal["files", "cluster"] = "files"

    @property
    def name(self) -> str:
        return self.kind if self.argument is None else f"{self.kind}:{self.argument}"

    def settings(self, default_time_limit: int = 600) -> RunSettings:
        """What a run records of this agent, so that it is never resumed with another."""
        return RunSettings(
            agent=self.name,
            prompt_sha256=hashlib.sha256(self.prompt.encode()).hexdigest(),
            time_limit=self.time_limit or default_time_limit,
            price=self.price,
            base_url=self.base_url,
            model_options=dict(self.model_options),
            max_turns=self.max_turns,
            context_window=self.context_window,
            files_sha256=self.equipment.files_sha256(),
            image=self.equipment.image,
            variables=sorted(self.equipment.variables),
            allowed_hosts=list(self.equipment.hosts),
            api=self.api,
            tools=self.tools,
        )

    def required_argument(self, what: str) -> str:
        if not self.argument:
            raise BadInput(f"--agent {self.kind}: needs {what}")
        return self.argument

    def refuse_model_options(self) -> None:
        if self.base_url or self.model_options or self.max_turns or self.context_window or self.api:
            raise BadInput(
                "--api, --base-url, --model-option, --max-turns and --context-window are for llm: agents"
            )

    def refuse_equipment(self) -> None:
        equipment = self.equipment
        if equipment.files or equipment.image or equipment.variables or equipment.hosts:
            raise BadInput("--file, --image, --env and --allow-host are for cmd: agents")
