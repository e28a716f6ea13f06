"""Scores a run's saved answers again, with today's rules or with corrected truths. No agent runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kubedrill.evaluation import kept_answers
from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.errors import BadInput
from kubedrill.formats.overview import Overview, stored_overviews
from kubedrill.formats.run import run_folders
from kubedrill.formats.saved import SavedIncident, load_incidents
from kubedrill.formats.trial import TRIAL_FILE, read_stored, save, stored_answers
from kubedrill.scoring.agent_runs import AgentRun, load_agent_runs
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.score import Scorer


@dataclass(frozen=True)
class Rescored:
    agent_runs: list[AgentRun]  # As they now are.
    changed: int
    new: int  # Answers that had no score yet.


def rescore(run: Path, truths: Path | None) -> Rescored:
    """An agent's answers are all read before any is stored as a trial, and likewise its trials."""
    incidents = load_incidents(truths) if truths else []
    if any(map(stored_answers, run_folders(run))):
        kept_answers.require_no_links(run)
    new = sum(_score_kept_answers(folder, truths, incidents) for folder in run_folders(run))
    agent_runs = load_agent_runs([run])
    read = [
        (one, _overviews(one.folder, one.overviews, _tried(one), truths, incidents)) for one in agent_runs
    ]
    changed = 0
    for agent_run, overviews in read:
        for overview in overviews.values() if truths else ():
            overview.save(agent_run.folder)
        agent_run.overviews |= overviews
        changed += _score_again(agent_run, overviews, snapshots=bool(truths))
    return Rescored(agent_runs, changed, new)


def _score_kept_answers(run: Path, truths: Path | None, incidents: Sequence[SavedIncident]) -> int:
    if not (answers := stored_answers(run)):
        return 0
    kept_answers.require_record(run)
    stored, needed = stored_overviews(run), {one.incident for one in answers.values()}
    needed |= stored.keys() & {one.id for one in incidents}  # Those whose every attempt failed.
    overviews = _overviews(run, stored, needed, truths, incidents)
    trials = kept_answers.scored(answers, overviews)
    for overview in overviews.values():
        overview.save(run)
    kept_answers.store(run, trials, incidents)
    return len(trials)


def _tried(agent_run: AgentRun) -> set[str]:
    return {trial.incident for trial in agent_run.trials.values()}


def _overviews(
    run: Path,
    stored: dict[str, Overview],
    needed: set[str],
    truths: Path | None,
    incidents: Sequence[SavedIncident],
) -> dict[str, Overview]:
    """Those that are needed, with the truths to score by."""
    found = {} if truths else {name: one for name, one in stored.items() if not one.truth.withheld}
    for incident in (one for one in incidents if one.id in needed):
        kept = stored.get(incident.id) or overview_of(incident)
        if kept.sha256 != incident.sha256:
            raise BadInput(f"{incident.evidence} is not the snapshot that {run} was made on")
        found[incident.id] = (
            overview_of(incident)
            if kept.truth.withheld
            else kept.model_copy(update={"truth": incident.truth})
        )
    if lacking := sorted(needed - found.keys()):
        raise BadInput(f"{truths or run} has no truth for {lacking[0]}. Name its set with --truths DIR.")
    return {name: found[name] for name in needed}


def _score_again(agent_run: AgentRun, overviews: dict[str, Overview], *, snapshots: bool) -> int:
    """`snapshots` says that the trials are known to be of stored incidents, whatever their files claim."""
    scorers = {name: Scorer(one.truth, one.inventory) for name, one in overviews.items()}
    changed = 0
    for folder, trial in agent_run.trials.items():
        if trial.drill and trial.drill.steps and not snapshots:  # A runbook's score is of its repair.
            continue
        scorer = scorers[trial.incident]
        try:
            names, result = scorer.score_file(read_stored(folder, ANSWER_FILE))
        except FileNotFoundError:
            names, result = trial.answer, scorer.score(trial.answer, trial.result.reason)
        if (scorer.roots, names, result) != (trial.truth, trial.answer, trial.result):
            changed += result.score != trial.result.score
            news = {"version": 2, "truth": scorer.roots, "answer": names, "result": result}
            agent_run.trials[folder] = trial.model_copy(update=news)
            save(folder / TRIAL_FILE, agent_run.trials[folder])
    return changed
