"""Scores a run's saved answers again, with today's rules or with corrected truths. No agent runs."""

from pathlib import Path

from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.errors import BadInput
from kubedrill.formats.saved import incident_folders
from kubedrill.formats.trial import TRIAL_FILE, read_stored, save
from kubedrill.formats.truth import TRUTH_FILE, load_truth
from kubedrill.scoring.entries import Entry, entries_of
from kubedrill.scoring.score import Scorer


def rescore(run: Path, truths: Path | None) -> tuple[list[Entry], int]:
    """The run as it now is, and how many scores changed. Nothing is written until all has been read."""
    entries = entries_of([run])
    overviews = entries[0].overviews
    needed = {trial.incident for entry in entries for trial in entry.trials.values()}
    folders = incident_folders(truths) if truths else {}
    if lacking := sorted(needed - (folders if truths else overviews).keys()):
        raise BadInput(
            f"{truths or run} has no truth for incident {lacking[0]}. Name its set with --truths DIR."
        )
    corrected = {name: load_truth(folders[name] / TRUTH_FILE) for name in needed & folders.keys()}

    scorers = {}
    for name in needed:
        kept = overviews.get(name)
        if kept and corrected.get(name, kept.truth) != kept.truth:
            overviews[name] = kept.model_copy(update={"truth": corrected[name]})
            overviews[name].save(run)
        scorers[name] = Scorer(corrected.get(name) or overviews[name].truth, kept.inventory if kept else None)

    changed = 0
    for entry in entries:
        for folder, trial in entry.trials.items():
            scorer = scorers[trial.incident]
            try:
                names, result = scorer.score_file(read_stored(folder, ANSWER_FILE))
            except FileNotFoundError:
                names, result = trial.answer, scorer.score(trial.answer, trial.result.reason)
            if (scorer.roots, names, result) != (trial.truth, trial.answer, trial.result):
                changed += result.score != trial.result.score
                news = {"version": 2, "truth": scorer.roots, "answer": names, "result": result}
                entry.trials[folder] = trial.model_copy(update=news)
                save(folder / TRIAL_FILE, entry.trials[folder])
    return entries, changed
