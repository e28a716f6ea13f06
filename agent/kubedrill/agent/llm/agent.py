"""`llm:MODEL`. The key stays in this process: it is neither saved nor passed to the sandbox."""

import asyncio
import os
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from urllib.parse import urlsplit

from kubedrill.agent.attempt import Assignment, NoAnswer, written_answer
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.request import AgentRequest
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings

_OURS_TO_SET = ("model", "messages", "tools", "stream")


@dataclass(frozen=True)
class LlmAgent:
    name: str
    settings: RunSettings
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


def llm_agent(request: AgentRequest) -> LlmAgent:
    model = request.required_argument("a model, as in llm:gpt-5")
    request.refuse_equipment()
    if not find_spec("stirrup"):
        raise BadInput("this operator has no LLM agent. Fetch the incident, and use `kubedrill eval`.")
    key = os.environ.get("OPENAI_API_KEY", "").strip() or None
    if reserved := [option for option in request.model_options if option in _OURS_TO_SET]:
        raise BadInput(f"--model-option cannot set {reserved[0]}")
    complete = replace(
        request,
        base_url=_base_url(request.base_url or os.environ.get("OPENAI_BASE_URL"), key),
        max_turns=request.max_turns or 100,
        context_window=request.context_window or 128_000,
    )
    return LlmAgent(request.name, complete.settings(default_time_limit=3600), request.prompt, model, key)


def _base_url(given: str | None, key: str | None) -> str:
    if key and not (key.isascii() and key.isprintable()):
        raise BadInput("OPENAI_API_KEY holds a character that no key has")
    if not given:
        if not key:
            raise BadInput("set OPENAI_API_KEY, or name an endpoint that needs no key with --base-url")
        return "https://api.openai.com/v1"
    try:
        url = urlsplit(given.strip())
        well_formed = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        well_formed = False
    if not well_formed:
        raise BadInput("--base-url is not a URL such as http://localhost:8080/v1")
    if url.username or url.password or url.query:
        raise BadInput(
            "--base-url is saved with the run, so it may hold no login or query. Use OPENAI_API_KEY."
        )
    return url.geturl().rstrip("/")
