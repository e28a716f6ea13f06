"""What the operator does about an Incident and about a Trial."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.agents import find_agent
from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.formats import scenario
from kubedrill.formats.documents import Json, parse_yaml, validate
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.incident import IncidentFolder
from kubedrill.operator import incident, monitoring, planning
from kubedrill.operator.status import FINAL, Status
from kubedrill.operator.trial import run_trial


@dataclass(frozen=True)
class Handlers:
    kube: Kube
    out: Path
    sandbox: Sandbox | None
    stop: threading.Event

    def play_incident(self, name: str, spec: Json) -> None:
        with self._reporting("Incident", name) as status:
            draw = planning.draw(_scenario_of(spec), spec["seed"])
            status.phase(
                "Pending",
                "waiting for monitoring",
                scenario=draw.scenario.name,
                namespace=draw.plan.namespace,
            )
            folder = incident.folder_of(draw, self.out)
            try:
                if not folder.path.exists():
                    monitoring.await_ready(self.kube, self.stop)
                    incident.play(draw, self.kube, self.out, status, self.stop)
            except incident.Refused as refused:
                status.phase("Refused", str(refused), folder=self._within(refused.folder))
                return
            for part in folder.verified().certificate:
                status.judged(part)
            status.phase("Certified", "all five parts hold", folder=self._within(folder.path))

    def awaited_by_trial(self, name: str, spec: Json) -> bool:
        """Whether the trial's incident has yet to appear or to end."""
        found = self.kube.get("Incident", spec["incident"]) or {}
        waiting = found.get("status", {}).get("phase") not in FINAL
        if waiting:
            Status(self.kube, "Trial", name).phase("Pending", f"waiting for Incident {spec['incident']}")
        return waiting

    def run_trial(self, name: str, spec: Json) -> None:
        with self._reporting("Trial", name) as status:
            played = (self.kube.get("Incident", spec["incident"]) or {}).get("status", {})
            if played.get("phase") != "Certified":
                raise KubedrillError(f"Incident {spec['incident']} is not certified, so it is no task")
            if not self.sandbox:
                raise KubedrillError("this operator has no sandbox, and no agent runs without one")
            status.phase("Running", "the agent is at work")
            trial, folder = run_trial(
                IncidentFolder(self.out / played["folder"]),
                find_agent(spec["agent"]),
                spec["repeat"],
                sandbox=self.sandbox,
                seconds=spec["timeLimit"],
                run=self.out,
                stop=self.stop,
            )
            message = trial.result.reason or f"named {', '.join(trial.answer) or 'nothing'}"
            status.phase("Scored", message[:500], score=trial.result.score, folder=self._within(folder))

    @contextmanager
    def _reporting(self, kind: str, name: str) -> Iterator[Status]:
        """Whatever goes wrong ends up in the resource's status, where its owner is looking."""
        status = Status(self.kube, kind, name)
        try:
            yield status
        except Exception as error:
            expected = isinstance(error, KubedrillError | OSError)
            if not expected:
                logging.getLogger(__name__).exception("%s %s failed unexpectedly", kind, name)
            with suppress(ApiError):  # The resource or the cluster has gone.
                status.phase("Failed", str(error) if expected else repr(error))

    def _within(self, folder: Path) -> str:
        return folder.relative_to(self.out).as_posix()


def _scenario_of(spec: Json) -> scenario.Scenario:
    if "definition" in spec:
        return validate(
            scenario.Scenario, parse_yaml(spec["definition"], "spec.definition"), "spec.definition"
        )
    if spec["scenario"] not in scenario.built_in():  # A resource may not name a file of the operator's.
        raise BadInput(f"unknown scenario {spec['scenario']!r}; there are: {', '.join(scenario.built_in())}")
    return scenario.find(spec["scenario"])
