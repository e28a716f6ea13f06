"""Turns the answers that were given on a set without truths into trials, once its owner brings them."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kubedrill.evaluation.runs import plans_of
from kubedrill.evaluation.trial import TrialKey
from kubedrill.formats import paths
from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.documents import read_bytes
from kubedrill.formats.errors import BadInput
from kubedrill.formats.overview import Overview
from kubedrill.formats.run import load_run
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.trial import (
    ANSWERED_FILE,
    TRIAL_FILE,
    UNSCORED_FILE,
    Answered,
    Trial,
    save,
    stored_unscored,
)
from kubedrill.scoring.score import Scorer


def require_no_links(run: Path) -> None:
    """The run is somebody else's, and through a link it could read or replace any file of the owner's."""
    if link := next((path for path in run.rglob("*") if path.is_symlink()), None):
        raise BadInput(f"{link} is a link, which `eval` never makes. Ask for the run as it was written.")


def require_record(run: Path) -> None:
    """Without it, nothing could show that the entry leaves incidents out."""
    if not (record := load_run(run)) or not record.packed_set:
        raise BadInput(f"{run} has no run.json that names its set. Ask for the run as it was written.")


def scored(answers: Mapping[Path, Answered], overviews: Mapping[str, Overview]) -> dict[Path, Trial]:
    trials = {}
    for folder, kept in answers.items():
        about = overviews[kept.incident]
        scorer = Scorer(about.truth, about.inventory)
        names, result = scorer.score_answer(kept.no_answer or read_bytes(folder / ANSWER_FILE))
        fields = kept.model_dump(exclude={"no_answer"}) | {"scenario": about.scenario, "seed": about.seed}
        trials[folder] = Trial(**fields, truth=scorer.roots, answer=names, result=result)
    return trials


def store(run: Path, trials: Mapping[Path, Trial], incidents: Sequence[SavedIncident]) -> None:
    """`incidents` are the owner's. The answers move last, so that this can be cut short and repeated."""
    known = {one.id: one for one in incidents}
    if record := load_run(run):
        # Whoever sent the run could have left the hard ones out, and its count with them.
        packed = record.packed_set and record.packed_set.model_copy(
            update={"incidents": max(record.packed_set.incidents, len(known))}
        )
        plans = plans_of([one for one in incidents if one.id in record.incidents])
        record.model_copy(update={"packed_set": packed, "plans": plans}).save(run)
    for folder, failure in stored_unscored(run).items():
        if one := known.get(failure.incident):
            save(
                folder / UNSCORED_FILE,
                failure.model_copy(update={"scenario": one.scenario, "seed": one.seed}),
            )
    for folder, trial in trials.items():
        target = TrialKey(trial.incident, trial.scenario, trial.seed, trial.agent, trial.repeat).folder(run)
        save(folder / TRIAL_FILE, trial)
        paths.publish(folder, target)
        shutil.rmtree(folder, ignore_errors=True)  # It is still there if that trial was in the run already.
        (target / ANSWERED_FILE).unlink(missing_ok=True)
    with suppress(OSError):
        (run / "answers").rmdir()
