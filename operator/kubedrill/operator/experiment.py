"""Compiles a plan to a Chaos Toolkit experiment, and has chaoslib play it a part at a time.

`run_experiment` will not do: it needs the main thread, and rolls back before anything could be captured.
"""

import logging
import re
import threading

from chaoslib.activity import run_activity
from chaoslib.exceptions import ActivityFailed
from chaoslib.experiment import ensure_experiment_is_valid
from chaoslib.hypothesis import run_steady_state_hypothesis
from chaoslib.run import EventHandlerRegistry

from kubedrill.cluster.kube import Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.incident import Change, Plan
from kubedrill.operator import activities

HEALTHY_SECONDS = 15
STEADY_WITHIN = 45


def compile_experiment(plan: Plan) -> Json:
    faults = [root.change for root in plan.roots]
    probe = activity(
        "probe", "users are served and nobody is paged", "health", hold="${hold}", within="${within}"
    )
    experiment = {
        "title": plan.summary,
        "description": plan.repair,
        "configuration": {
            "namespace": plan.namespace,
            "hold": HEALTHY_SECONDS,
            "within": STEADY_WITHIN,
        },
        "steady-state-hypothesis": {
            "title": "The application is healthy",
            "probes": [probe | {"tolerance": {"type": "regex", "target": "verdict", "pattern": "^healthy$"}}],
        },
        "method": [*(_change("fault", c) for c in faults), *(_change("trigger", c) for c in plan.triggers)],
        "rollbacks": [
            *(_change("undo", change.reversed()) for change in reversed(faults)),
            *(
                activity(
                    "action", f"settle {s.deployment}", s.action.replace("-", "_"), deployment=s.deployment
                )
                for s in plan.settle
            ),
        ],
    }
    ensure_experiment_is_valid(experiment)
    return experiment


class Experiment:
    def __init__(self, plan: Plan, kube: Kube, registry: str, stop: threading.Event) -> None:
        # Its failures are raised below; logged as well, they would reach the terminal twice.
        logging.getLogger("chaostoolkit").setLevel(logging.CRITICAL)
        self._document = compile_experiment(plan)
        self._configuration = self._document["configuration"] | {
            "kube": kube,
            "registry": registry,
            "stop": stop,
        }
        self._stop = stop

    def steady_state(self, **overrides: float) -> tuple[bool, Json]:
        """Whether the hypothesis is met, and what its probe saw."""
        configuration = self._configuration | overrides
        state = run_steady_state_hypothesis(self._document, configuration, {}, None, EventHandlerRegistry())
        (run,) = state["probes"]
        if run["status"] != "succeeded":
            raise self._failure(run["activity"], "".join(run["exception"][-1:]))
        return state["steady_state_met"], run["output"]

    def method(self) -> None:
        self._play(self._document["method"])

    def rollbacks(self) -> None:
        self._play(self._document["rollbacks"])

    def settle_alone(self) -> None:
        self._play([step for step in self._document["rollbacks"] if step["provider"]["func"] != "change"])

    def _play(self, steps: list[Json]) -> None:
        for step in steps:
            try:
                run_activity(step, self._configuration, {})
            except ActivityFailed as error:
                raise self._failure(step, str(error)) from error

    def _failure(self, step: Json, detail: str) -> KubedrillError:
        cause = re.sub(
            r"^((chaoslib|kubedrill)\.[\w.]+: )+", "", detail.strip()
        )  # Names of exception classes.
        return (
            Stopped() if self._stop.is_set() else KubedrillError(f"the step '{step['name']}' failed: {cause}")
        )


def _change(role: str, change: Change) -> Json:
    # chaoslib reads $name in arguments as its own variables.
    document = change.model_dump_json().replace("$", "$$")
    return activity("action", f"{role} {change.entity}", "change", document=document)


def activity(kind: str, name: str, function: str, **arguments: str | float) -> Json:
    provider = {"type": "python", "module": activities.__name__, "func": function, "arguments": arguments}
    return {"type": kind, "name": name, "provider": provider}
