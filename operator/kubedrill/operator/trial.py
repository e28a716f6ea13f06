"""One trial: an agent's attempt at a saved incident, scored and stored. It needs no cluster."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kubedrill.agent.attempt import Agent, Assignment, Hopeless, NoAnswer, NotScored
from kubedrill.agent.bubblewrap import open_bubblewrap
from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster.images.build import sandbox_root
from kubedrill.cluster.tools import Progress, require_platform
from kubedrill.formats.documents import load
from kubedrill.formats.errors import BadInput, KubedrillError, Stopped
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.overview import Overview, overview_file
from kubedrill.formats.saved import SavedIncident, certified
from kubedrill.formats.trial import TRIAL_FILE, Trial, Unscored, Usage
from kubedrill.operator.journal import Budget, FolderJournal
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.score import Scorer

_surveying = threading.Lock()


@contextmanager
def open_sandbox(progress: Progress) -> Iterator[Sandbox]:
    require_platform()
    with open_bubblewrap(sandbox_root(progress)) as sandbox:
        yield sandbox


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
    """A trial that is in the run already is not repeated. One that cannot be scored raises NotScored."""
    saved = certified(incident) if isinstance(incident, IncidentFolder) else incident
    target = trial_folder(run, saved, agent, repeat)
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
    except Exception as error:  # Whatever it was, it is no zero of the agent's.
        reason = (
            str(error) if isinstance(error, KubedrillError | OSError) else f"the harness failed: {error!r}"
        )
        journal.fail(reason)
        raise (Hopeless if isinstance(error, Hopeless | BadInput) else NotScored)(reason) from error

    scorer = Scorer(overview.truth, overview.inventory)
    names, result = (
        ([], scorer.score([], answer.reason)) if isinstance(answer, NoAnswer) else scorer.score_file(answer)
    )
    about = begun.model_dump(exclude={"usage", "reason"})
    trial = Trial(**about, usage=journal.usage, truth=scorer.roots, answer=names, result=result)
    journal.finish(trial, None if isinstance(answer, NoAnswer) else answer)
    return load(Trial, target / TRIAL_FILE), target


def trial_folder(run: Path, incident: SavedIncident, agent: Agent, repeat: int) -> Path:
    kind, colon, _ = agent.name.partition(":")
    label = f"{kind}-{hashlib.sha256(agent.name.encode()).hexdigest()[:8]}" if colon else kind
    return run / "trials" / f"{incident.id}-{label}-{repeat}"


def _overview(incident: SavedIncident, run: Path) -> Overview:
    """One at a time, so that memory does not grow with the number of jobs."""
    path = overview_file(run, incident.id)
    with _surveying:
        if not path.exists():
            overview_of(incident).save(run)
    return load(Overview, path)
