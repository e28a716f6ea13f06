"""A run's `run.json`: all that was held fixed while its trials were made."""

import hashlib
from pathlib import Path
from typing import Literal

from kubedrill.formats.documents import Json, Strict, load
from kubedrill.formats.paths import replace_file

RUN_FILE = "run.json"
BY_AGENT = "by-agent"  # Where several agents share an --out, each has its run in this folder.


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
    runbooks_sha256: str | None = None  # Of those that a drill's agent is handed.
    name: str | None = None  # Of its row in a report. This one alone may change within a run.


class SetSummary(Strict):
    name: str
    incidents: int


class Run(Strict):
    version: Literal[1] = 1
    kubedrill: str
    settings: RunSettings
    repeats: int
    incidents: dict[str, str]
    incidents_sha256: str
    served_models: list[str] = []
    plans: dict[str, str] = {}  # Each certified incident's, as a suite's digest.
    suite: str | None = None  # The one that was asked for. `plans` decide whether the run is of it.
    packed_set: SetSummary | None = None

    def save(self, run: Path) -> None:
        replace_file(run / RUN_FILE, self.model_dump_json(indent=2) + "\n")


def load_run(run: Path) -> Run | None:
    """None for a new folder, and for one whose trials the operator made on request."""
    return load(Run, run / RUN_FILE) if (run / RUN_FILE).is_file() else None


def agent_label(agent: str) -> str:
    """What stands for an agent in a folder's name."""
    kind, colon, _ = agent.partition(":")
    return f"{kind}-{hashlib.sha256(agent.encode()).hexdigest()[:8]}" if colon else kind


def run_folders(out: Path) -> list[Path]:
    """The folder itself, and the runs of the agents that share it."""
    return [out, *sorted(out.glob(f"{BY_AGENT}/[!.]*/"))]
