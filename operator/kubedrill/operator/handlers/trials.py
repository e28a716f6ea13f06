"""Runs a Trial whose Incident has ended."""

import threading

from kubedrill.agent.agents import find_agent
from kubedrill.cluster.kube import Kube
from kubedrill.evaluation.snapshot_trials import SnapshotTrials, key_of
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.saved import certified
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.jobs import OpenNetwork
from kubedrill.operator.status import FINAL, Status, phase_of


class TrialHandler:
    def __init__(self, kube: Kube, config: OperatorConfig) -> None:
        self._kube, self._config = kube, config
        self._trials = config.sandbox and SnapshotTrials(config.out, config.sandbox, config.budget)

    def handle(self, name: str, stop: threading.Event) -> None:
        status = Status(self._kube, "Trial", name)
        try:
            if (resource := self._kube.get("Trial", name)) and phase_of(resource) not in FINAL:
                self._run(resource["spec"], status, stop)
        except OpenNetwork as refusal:
            status.phase("Refused", str(refusal))
        except Exception as error:
            status.ended_by(error)

    def _run(self, spec: Json, status: Status, stop: threading.Event) -> None:
        played, out = self._kube.get("Incident", spec["incident"]) or {}, self._config.out
        if phase_of(played) != "Certified":
            raise KubedrillError(f"Incident {spec['incident']} is not certified, so it is no task")
        if not self._trials:
            raise KubedrillError("this operator has no sandbox, and no agent runs without one")
        status.phase("Running", "the agent is at work")
        agent = self._config.agent or find_agent(spec["agent"], time_limit=spec["timeLimit"])
        incident = certified(IncidentFolder(out / played["status"]["folder"]))
        trial = self._trials.make(incident, agent, spec["repeat"], stop)
        message = trial.result.reason or f"named {', '.join(trial.answer) or 'nothing'}"
        folder = key_of(incident, agent, spec["repeat"]).folder(out).relative_to(out).as_posix()
        status.phase("Scored", message[:500], score=trial.result.score, folder=folder)
