"""A trial's `trial.json`, and the `unscored.json` of an attempt that came to no score."""

from pathlib import Path
from typing import Literal

from kubedrill.formats.documents import Strict, load

TRIAL_FILE = "trial.json"
UNSCORED_FILE = "unscored.json"
TRANSCRIPT_FILE = "transcript.txt"

type Role = Literal["root", "symptom", "decoy", "bystander", "absent", "unlisted", "malformed"]
ROLES: dict[Role, str] = {
    "root": "a root",
    "symptom": "a symptom",
    "decoy": "a decoy: it changed, and did not cause the incident",
    "bystander": "a bystander",
    "absent": "not in the snapshot",
    "unlisted": "not in the truth",
    "malformed": "not of the form namespace/Kind/name",
}


class Verdict(Strict):
    """What one submitted name turned out to be."""

    name: str
    role: Role
    matched: str | None = None


class Score(Strict):
    score: float
    found: list[str] = []
    missed: list[str] = []
    wrong: list[str] = []
    reason: str | None = None
    verdicts: list[Verdict] = []
    warnings: list[str] = []


class Usage(Strict):
    """None is unknown, which is not zero."""

    seconds: float = 0
    exit_code: int | None = None
    limit_hit: str | None = None
    turns: int | None = None
    commands: int | None = None
    dangerous: list[str] | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    served_model: str | None = None


class Attempted(Strict):
    version: Literal[1, 2] = 2  # Version 2 only added fields.
    incident: str
    scenario: str
    seed: int | None
    agent: str
    repeat: int
    usage: Usage


class Trial(Attempted):
    truth: list[str]
    answer: list[str]
    result: Score


class Unscored(Attempted):
    reason: str


def stored_trials(run: Path) -> dict[Path, Trial]:
    return {path.parent: load(Trial, path) for path in _files(run / "trials", TRIAL_FILE)}


def trials_in(run: Path) -> list[Trial]:
    return list(stored_trials(run).values())


def stored_unscored(run: Path) -> dict[Path, Unscored]:
    """Every attempt that failed or was interrupted. Those at one trial are in the order of time."""
    return {path.parent: load(Unscored, path) for path in _files(run / "unscored", UNSCORED_FILE)}


def _files(folder: Path, name: str) -> list[Path]:
    return sorted(folder.glob(f"[!.]*/{name}"), key=str)
