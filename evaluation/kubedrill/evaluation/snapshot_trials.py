"""An agent's attempt at a saved incident. It needs no cluster."""

import threading
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from kubedrill.agent.attempt import Agent, Assignment
from kubedrill.agent.prompting import snapshot_briefing
from kubedrill.agent.sandbox import Sandbox
from kubedrill.evaluation.journal import Budget, FolderJournal
from kubedrill.evaluation.trial import Attempt, TrialKey, run_trial, stored_trial
from kubedrill.formats.documents import load
from kubedrill.formats.overview import Overview, overview_file
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.snapshot import FILES, Row, read_table
from kubedrill.formats.trial import Trial
from kubedrill.scoring.overview import overview_of


def key_of(incident: SavedIncident, agent: Agent, repeat: int) -> TrialKey:
    return TrialKey(incident.id, incident.scenario, incident.seed, agent.name, repeat)


class SnapshotTrials:
    """Makes the trials of one run. Several threads may use it at once."""

    def __init__(self, run: Path, sandbox: Sandbox, budget: Budget | None = None) -> None:
        self._run, self._sandbox, self._budget = run, sandbox, budget
        self._reading = threading.Lock()

    def make(self, incident: SavedIncident, agent: Agent, repeat: int, stop: threading.Event) -> Trial:
        key = key_of(incident, agent, repeat)
        if trial := stored_trial(self._run, key):
            return trial
        attempt = partial(self._attempt, incident, self._overview(incident), agent, stop)
        return run_trial(self._run, key, self._budget, attempt)

    def _attempt(
        self,
        incident: SavedIncident,
        overview: Overview,
        agent: Agent,
        stop: threading.Event,
        journal: FolderJournal,
    ) -> Attempt:
        with incident.snapshot() as snapshot:
            seconds, spans = agent.settings.time_limit, partial(_spans, snapshot)
            assignment = Assignment(
                snapshot, self._sandbox, seconds, journal, stop, snapshot_briefing(snapshot), spans
            )
            if agent.settings.tools == "files":
                return Attempt(agent.attempt(assignment), overview)
            # The operator's image lacks the libraries of serving, and runs no agent.
            from kubedrill.evaluation.cluster_tools import with_cluster_tools

            with with_cluster_tools(assignment, agent.equipment) as served:
                return Attempt(agent.attempt(served), overview)

    def _overview(self, incident: SavedIncident) -> Overview:
        """One at a time, so that memory does not grow with the number of jobs."""
        path = overview_file(self._run, incident.id)
        with self._reading:
            overview = load(Overview, path) if path.exists() else None
            if not overview or (overview.sha256, overview.truth) != (incident.sha256, incident.truth):
                (overview := overview_of(incident)).save(self._run)
        return overview


def _spans(snapshot: Path) -> Iterable[Row]:
    return read_table(file) if (file := snapshot / FILES["traces"]).exists() else ()
