"""A run's `run.json`: all that was held fixed while its trials were made."""

from pathlib import Path
from typing import Literal

from kubedrill.formats.documents import Json, Strict, load

RUN_FILE = "run.json"


class Price(Strict):
    """For a million tokens, in the user's currency."""

    input: float
    output: float
    cached: float

    def of(self, input_tokens: int | None, cached: int | None, output_tokens: int | None) -> float | None:
        if input_tokens is None or output_tokens is None:
            return None
        cached = min(cached or 0, input_tokens)
        return (
            (input_tokens - cached) * self.input + cached * self.cached + output_tokens * self.output
        ) / 1e6


class RunSettings(Strict):
    """Trials that differ in any of these do not belong in one run. Nothing here is secret."""

    agent: str
    prompt_sha256: str
    time_limit: int
    price: Price | None = None
    base_url: str | None = None
    model_options: Json = {}
    max_turns: int | None = None
    context_window: int | None = None
    files_sha256: str | None = None
    image: str | None = None
    variables: list[str] = []
    allowed_hosts: list[str] = []
    api: str | None = None  # Of an llm: agent. None is `chat`, which was once the only one.
    tools: Literal["files", "cluster"] = "files"  # How a snapshot is shown.
    drill: Literal["repair", "read-only"] | None = None


class Run(Strict):
    version: Literal[1] = 1
    kubedrill: str
    settings: RunSettings
    repeats: int
    incidents: dict[str, str]
    incidents_sha256: str
    served_models: list[str] = []


def load_run(run: Path) -> Run | None:
    """None for a new folder, and for one whose trials the operator made on request."""
    return load(Run, run / RUN_FILE) if (run / RUN_FILE).is_file() else None
