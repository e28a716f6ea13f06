"""The claims that are proven on the live cluster: healthy before, broken after, and caused by the roots."""

import threading

from kubedrill.formats.documents import Json
from kubedrill.formats.incident import Part, Plan
from kubedrill.operator import observation
from kubedrill.operator.experiment import HEALTHY_SECONDS, Experiment
from kubedrill.operator.monitoring import Monitor

BROKEN_SECONDS = 15
RECOVERED_SECONDS = 5


def healthy(experiment: Experiment) -> Part:
    met, seen = experiment.steady_state()
    finding = (
        f"{seen['requests']['succeeded']} requests in {HEALTHY_SECONDS} s all succeeded, and nothing paged"
        if met
        else f"the application was never healthy for {HEALTHY_SECONDS} s: {seen['trouble']}"
    )
    return Part(name="healthy", passed=met, finding=finding, observations=seen)


def broken(monitor: Monitor, plan: Plan, since: float, stop: threading.Event) -> Part:
    seen = observation.await_breakage(
        monitor, since=since, hold=BROKEN_SECONDS, within=plan.deadlines.alert, stop=stop
    )
    passed = seen["verdict"] == "broken"
    finding = (
        f"{', '.join(sorted({alert['labels']['alertname'] for alert in seen['alerts']}))} fired until capture"
        if passed
        else f"the fault broke nothing: {seen['trouble']}"
    )
    return Part(name="broken", passed=passed, finding=finding, observations=seen)


def caused(experiment: Experiment, monitor: Monitor, plan: Plan, stop: threading.Event) -> Part:
    """Settling alone is given just as long to work as settling after the undo."""
    roots, deadline = ", ".join(str(root.change.entity) for root in plan.roots), plan.deadlines.recovery
    seen: Json = {}
    if plan.settle:
        experiment.settle_alone()
    seen["without_undo"] = observation.stays_broken(
        monitor, duration=deadline if plan.settle else 0, stop=stop
    )
    if seen["without_undo"]["verdict"] != "broken":
        return Part(
            name="caused", passed=False, finding=f"it recovered with {roots} not undone", observations=seen
        )

    experiment.rollbacks()
    met, seen["with_undo"] = experiment.steady_state(hold=RECOVERED_SECONDS, within=deadline)
    finding = (
        f"undoing {roots} alone restored health in {seen['with_undo']['waited']} s"
        if met
        else f"undoing {roots} did not restore health in {deadline:g} s: {seen['with_undo']['trouble']}"
    )
    return Part(name="caused", passed=met, finding=finding, observations=seen)
