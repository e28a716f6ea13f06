"""An attempt's `trial.json`; `unscored.json` if it failed; or `answered.json` if there was no truth."""

import os
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from kubedrill.formats.documents import Strict, load
from kubedrill.formats.drill import Drill
from kubedrill.formats.paths import replace_file

TRIAL_FILE = "trial.json"
UNSCORED_FILE = "unscored.json"
ANSWERED_FILE = "answered.json"
TRANSCRIPT_FILE = "transcript.txt"

type AnswerRole = Literal["root", "symptom", "decoy", "bystander", "absent", "unlisted", "malformed"]
ROLES: dict[AnswerRole, str] = {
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
    role: AnswerRole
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
    drill: Drill | None = None


class Unscored(Attempted):
    reason: str


class Answered(Attempted):
    """A finished attempt at an incident whose truth is withheld. Its answer lies beside this file."""

    no_answer: str | None = None  # Why there is none.


def save(path: Path, attempt: Attempted) -> None:
    """A reader sees the old file or the new, never a part."""
    replace_file(path, attempt.model_dump_json(indent=2) + "\n")


def trials_in(run: Path) -> list[Trial]:
    return list(stored_trials(run).values())


def stored_trials(run: Path) -> dict[Path, Trial]:
    return _stored(Trial, run / "trials", TRIAL_FILE)


def stored_unscored(run: Path) -> dict[Path, Unscored]:
    """Every attempt that failed or was interrupted. Those at one trial are in the order of time."""
    return _stored(Unscored, run / "unscored", UNSCORED_FILE)


def stored_answers(run: Path) -> dict[Path, Answered]:
    return _stored(Answered, run / "answers", ANSWERED_FILE)


def _stored[A: Attempted](model: type[A], parent: Path, name: str) -> dict[Path, A]:
    """A run can hold so many that pathlib's glob and a second pass over the JSON would take seconds."""
    found = {}
    for folder in sorted(os.listdir(parent)) if parent.is_dir() else ():  # noqa: PTH208
        try:
            found[parent / folder] = model.model_validate_json(read_stored(parent, folder, name))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except ValidationError:  # It was edited, and is either forgiven or explained.
            found[parent / folder] = load(model, parent / folder / name)
    return found


def read_stored(*parts: Path | str) -> bytes:
    with open(os.path.join(*parts), "rb", buffering=0) as stream:  # noqa: PTH118, PTH123
        return stream.readall()
