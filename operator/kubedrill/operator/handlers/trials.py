"""Runs a Trial whose Incident has ended."""

import threading
from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.agents import find_agent
from kubedrill.agent.attempt import Agent
from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster.kube import Kube
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import IncidentFolder
from kubedrill.operator.jobs import OpenNetwork
from kubedrill.operator.journal import Budget
from kubedrill.operator.status import FINAL, phase_of, reporting
from kubedrill.operator.trial import run_trial


@dataclass(frozen=True)
class Chosen:
    """The agent of `kubedrill run`. Its options and keys stay in the process, and are in no resource."""

    agent: Agent
    budget: Budget | None


@dataclass(frozen=True)
class Trials:
    kube: Kube
    out: Path
    sandbox: Sandbox | None
    chosen: Chosen | None = None

    def handle(self, name: str, stop: threading.Event) -> None:
        with reporting(self.kube, "Trial", name) as status:
            if not (found := self.kube.get("Trial", name)) or phase_of(found) in FINAL:
                return
            spec = found["spec"]
            played = self.kube.get("Incident", spec["incident"]) or {}
            if phase_of(played) != "Certified":
                raise KubedrillError(f"Incident {spec['incident']} is not certified, so it is no task")
            if not self.sandbox:
                raise KubedrillError("this operator has no sandbox, and no agent runs without one")
            status.phase("Running", "the agent is at work")
            chosen = self.chosen or Chosen(find_agent(spec["agent"]), None)
            try:
                trial, folder = run_trial(
                    IncidentFolder(self.out / played["status"]["folder"]),
                    chosen.agent,
                    spec["repeat"],
                    sandbox=self.sandbox,
                    seconds=spec["timeLimit"],
                    run=self.out,
                    stop=stop,
                    budget=chosen.budget,
                )
            except OpenNetwork as refusal:
                status.phase("Refused", str(refusal))
                return
            message = trial.result.reason or f"named {', '.join(trial.answer) or 'nothing'}"
            within = folder.relative_to(self.out).as_posix()
            status.phase("Scored", message[:500], score=trial.result.score, folder=within)
