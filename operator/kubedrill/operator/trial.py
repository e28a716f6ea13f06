"""One trial: an agent's attempt at a saved incident, scored and stored. It needs no cluster."""

import hashlib
import threading
from pathlib import Path

from kubedrill.agent.attempt import Agent, Assignment, NoAnswer, NotScored
from kubedrill.agent.sandbox import Sandbox
from kubedrill.formats.documents import load
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.overview import Overview, overview_file
from kubedrill.formats.saved import SavedIncident, certified
from kubedrill.formats.trial import TRIAL_FILE, Trial, Unscored, Usage
from kubedrill.operator.journal import Budget, FolderJournal
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.score import Scorer

_surveying = threading.Lock()


def run_trial(
    incident: IncidentFolder | SavedIncident,
    agent: Agent,
    repeat: int,
    *,
    sandbox: Sandbox,
    seconds: int,
    run: Path,
    stop: threading.Event,
    budget: Budget | None = None,
) -> tuple[Trial, Path]:
    """A trial that is in the run already is not repeated. One that cannot be scored is saved, and raises."""
    saved = certified(incident) if isinstance(incident, IncidentFolder) else incident
    target = trial_folder(run, saved.id, agent.name, repeat)
    if target.exists():
        return load(Trial, target / TRIAL_FILE), target

    overview = _overview(saved, run)
    begun = Unscored(
        incident=saved.id,
        scenario=saved.scenario,
        seed=saved.seed,
        agent=agent.name,
        repeat=repeat,
        usage=Usage(),
        reason="it was interrupted",
    )
    journal = FolderJournal(target, begun, budget)
    try:
        with saved.snapshot() as snapshot:
            answer = agent.attempt(Assignment(snapshot, sandbox, seconds, journal, stop))
    except Stopped:
        raise
    except KubedrillError as error:
        journal.fail(str(error))
        raise
    except Exception as error:  # Whatever it was, it is no zero of the agent's.
        journal.fail(reason := f"the harness failed: {error!r}")
        raise NotScored(reason) from error

    scorer = Scorer(overview.truth, overview.inventory)
    names, result = scorer.score_answer(answer.reason if isinstance(answer, NoAnswer) else answer)
    about = begun.model_dump(exclude={"usage", "reason"})
    trial = Trial(**about, usage=journal.usage, truth=scorer.roots, answer=names, result=result)
    journal.finish(trial, None if isinstance(answer, NoAnswer) else answer)
    return load(Trial, target / TRIAL_FILE), target


def trial_folder(run: Path, incident: str, agent: str, repeat: int) -> Path:
    kind, colon, _ = agent.partition(":")
    label = f"{kind}-{hashlib.sha256(agent.encode()).hexdigest()[:8]}" if colon else kind
    return run / "trials" / f"{incident}-{label}-{repeat}"


def _overview(incident: SavedIncident, run: Path) -> Overview:
    """One at a time, so that memory does not grow with the number of jobs."""
    path = overview_file(run, incident.id)
    with _surveying:
        overview = load(Overview, path) if path.exists() else None
        if not overview or (overview.sha256, overview.truth) != (incident.sha256, incident.truth):
            (overview := overview_of(incident)).save(run)
    return overview
