"""The run of `kubedrill run`, whose incidents do not exist yet when it begins."""

from pathlib import Path

from kubedrill.agent.attempt import Agent
from kubedrill.evaluation.runs import record_run, require_same_settings
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.saved import SavedIncident, certified


class GrowingRun:
    """A run that lies beside its incidents, and learns of each as it is certified."""

    def __init__(self, folder: Path, agent: Agent, repeats: int, suite: str | None = None) -> None:
        self._folder, self._agent, self.repeats, self._suite = folder, agent, repeats, suite
        before = require_same_settings(folder, agent.settings)
        self._incidents = {name: self._load(name) for name in (before.incidents if before else ())}

    def add(self, incident: str) -> None:
        self._incidents[incident] = self._load(incident)
        self.record()

    def record(self) -> None:
        record_run(self._folder, self._agent, list(self._incidents.values()), self.repeats, self._suite)

    def _load(self, incident: str) -> SavedIncident:
        return certified(IncidentFolder(self._folder / "incidents" / incident))
