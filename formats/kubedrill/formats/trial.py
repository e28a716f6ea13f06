"""A trial's `trial.json`, and a run's `results.json`."""

from pathlib import Path
from typing import Literal

from kubedrill.formats.documents import Strict, load


class Score(Strict):
    score: float
    found: list[str] = []
    missed: list[str] = []
    wrong: list[str] = []
    reason: str | None = None


class Usage(Strict):
    seconds: float
    exit_code: int
    limit_hit: str | None = None


class Trial(Strict):
    version: Literal[1] = 1
    incident: str
    scenario: str
    seed: int
    agent: str
    repeat: int
    truth: list[str]
    answer: list[str]
    result: Score
    usage: Usage


class AgentSummary(Strict):
    agent: str
    incidents: int
    trials: int
    mean_score: float


class Results(Strict):
    version: Literal[1] = 1
    agents: list[AgentSummary]
    trials: list[Trial]


def trials_in(run: Path) -> list[Trial]:
    return [load(Trial, path) for path in sorted(run.glob("trials/[!.]*/trial.json"))]
