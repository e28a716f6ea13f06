"""The life of one trial, at a snapshot or in a drill: begun, attempted, scored and stored."""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from kubedrill.agent.attempt import NoAnswer, NotScored
from kubedrill.evaluation.journal import Budget, FolderJournal
from kubedrill.formats.documents import load
from kubedrill.formats.drill import Drill
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.overview import Overview
from kubedrill.formats.run import agent_label
from kubedrill.formats.trial import TRIAL_FILE, Answered, Score, Trial, Unscored, Usage
from kubedrill.scoring.score import Scorer

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrialKey:
    """Which trial of a run it is."""

    incident: str
    scenario: str
    seed: int | None
    agent: str
    repeat: int

    def folder(self, run: Path) -> Path:
        return run / "trials" / f"{self.incident}-{agent_label(self.agent)}-{self.repeat}"

    def answer_folder(self, run: Path) -> Path:
        """Where it waits for its truth."""
        return run / "answers" / self.folder(run).name


class AnswerKept(KubedrillError):
    """The attempt is finished and saved, but only the set's owner can score it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"its truth is withheld, so the answer is kept in {folder} with no score")
        self.folder = folder


@dataclass(frozen=True)
class Attempt:
    """What an agent, a runbook or a person came up with, and the incident to score that against."""

    answer: bytes | NoAnswer
    overview: Overview
    drill: Drill | None = None


def stored_trial(run: Path, key: TrialKey) -> Trial | None:
    return load(Trial, key.folder(run) / TRIAL_FILE) if key.folder(run).exists() else None


def run_trial(
    run: Path, key: TrialKey, budget: Budget | None, attempt: Callable[[FolderJournal], Attempt]
) -> Trial:
    """A trial that is in the run already is not repeated. One that cannot be scored is saved, and raises."""
    if trial := stored_trial(run, key):
        return trial
    if (kept := key.answer_folder(run)).exists():
        raise AnswerKept(kept)
    _log.debug("beginning the trial %s", key.folder(run).name)
    begun = Unscored(**asdict(key), usage=Usage(), reason="it was interrupted")
    journal = FolderJournal(key.folder(run), begun, budget)
    try:
        made = attempt(journal)
        trial = None if made.overview.truth.withheld else _scored(key, made, journal.usage)
    except Stopped:
        raise
    except KubedrillError as error:
        journal.fail(str(error))
        raise
    except Exception as error:  # Whatever it was, it is no zero of the agent's.
        _log.debug("the trial %s failed unexpectedly", key.folder(run).name, exc_info=True)
        journal.fail(reason := f"the harness failed: {error!r}")
        raise NotScored(reason) from error
    answer, lack = (None, made.answer.reason) if isinstance(made.answer, NoAnswer) else (made.answer, None)
    if not trial:
        journal.keep(kept, Answered(**asdict(key), usage=journal.usage, no_answer=lack), answer)
        raise AnswerKept(kept)
    journal.finish(trial, answer)
    return load(Trial, key.folder(run) / TRIAL_FILE)  # Another process may have stored this one first.


def _scored(key: TrialKey, made: Attempt, usage: Usage) -> Trial:
    scorer, answer, drill = Scorer(made.overview.truth, made.overview.inventory), made.answer, made.drill
    names, result = scorer.score_answer(answer.reason if isinstance(answer, NoAnswer) else answer)
    if drill and drill.steps:  # A runbook names no cause, so its score is of its repair.
        result = Score(score=not drill.failure, reason=drill.failure)
    return Trial(**asdict(key), usage=usage, truth=scorer.roots, answer=names, result=result, drill=drill)
