"""Scores a run's saved answers again, with today's rules or with corrected truths. No agent runs."""

from pathlib import Path

from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.errors import BadInput
from kubedrill.formats.saved import load_incidents
from kubedrill.formats.trial import TRIAL_FILE, read_stored, save
from kubedrill.scoring.agent_runs import AgentRun, load_agent_runs
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.score import Scorer


def rescore(run: Path, truths: Path | None) -> tuple[list[AgentRun], int]:
    """The run as it now is, and how many scores changed. Nothing is written until all has been read."""
    agent_runs = load_agent_runs([run])
    overviews, corrected = agent_runs[0].overviews, {}
    needed = {trial.incident for agent_run in agent_runs for trial in agent_run.trials.values()}
    for incident in load_incidents(truths) if truths else ():
        if incident.id in needed:
            kept = overviews.get(incident.id) or overview_of(incident)
            if kept.sha256 != incident.sha256:
                raise BadInput(f"{incident.evidence} is not the snapshot that {run} was made on")
            overviews[incident.id] = corrected[incident.id] = kept.model_copy(
                update={"truth": incident.truth}
            )
    if lacking := sorted(needed - (corrected if truths else overviews).keys()):
        raise BadInput(f"{truths or run} has no truth for {lacking[0]}. Name its set with --truths DIR.")
    for overview in corrected.values():
        overview.save(run)
    scorers = {name: Scorer(overviews[name].truth, overviews[name].inventory) for name in needed}

    changed = 0
    for agent_run in agent_runs:
        for folder, trial in agent_run.trials.items():
            if trial.drill and trial.drill.steps:  # A runbook's score is of its repair.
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
    return agent_runs, changed
