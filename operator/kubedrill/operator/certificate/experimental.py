"""The claims that are proven on the live cluster: healthy before, broken after, and caused by the roots."""

import threading
import time

from kubedrill.apps.grpc import reconnection_seconds
from kubedrill.capture.recorder import Recorder
from kubedrill.cluster import health
from kubedrill.cluster.health import RECOVERED_SECONDS
from kubedrill.cluster.monitoring import Monitor, paging
from kubedrill.formats.documents import Json
from kubedrill.formats.incident import Part
from kubedrill.formats.plan import Plan
from kubedrill.formats.scenario import Deadlines
from kubedrill.formats.snapshot import NANO
from kubedrill.operator.experiment import Experiment

# An alert that a restart has silenced is back by then.
_PAGED_AGAIN_WITHIN = 15


def healthy(experiment: Experiment, recorder: Recorder) -> Part:
    """Once the shop has settled, it must stay well throughout the decoys that come before the fault."""
    met, seen = experiment.steady_state()
    if met:
        since = health.seconds(seen["from"])
        experiment.play("healthy")
        now, requests = recorder.sample_alerts() / NANO, recorder.monitor.requests(since)
        sampled = [alert for at, alerts in recorder.alerts.copy() if at >= since * NANO for alert in alerts]
        fired = [page for page in paging(sampled) if page["state"] == "firing"]
        seen |= {"to": health.iso(now), "requests": requests}
        if trouble := requests["last_failure"] or (fired and f"{health.named(fired)} fired"):
            met, seen = False, seen | {"verdict": "unhealthy", "trouble": trouble}
    finding = (
        f"{seen['requests']['succeeded']} requests in {now - since:.0f} s all succeeded, and nothing paged"
        if met
        else f"the application was not healthy before the fault: {seen['trouble']}"
    )
    return Part(name="healthy", passed=met, finding=finding, observations=seen)


def broken(monitor: Monitor, plan: Plan, since: float, hold: float, stop: threading.Event) -> Part:
    seen = health.await_breakage(monitor, since=since, hold=hold, within=plan.deadlines.alert, stop=stop)
    if seen["verdict"] != "broken":
        passed, finding = False, f"the fault broke nothing: {seen['trouble']}"
    elif stray := about_decoys(seen["alerts"], plan):
        passed, finding = False, f"no root explains {health.named(stray)}"
    else:
        fired = sorted({alert["labels"]["alertname"] for alert in seen["alerts"]})
        passed, finding = True, f"{', '.join(fired)} fired until capture"
    return Part(name="broken", passed=passed, finding=finding, observations=seen)


def about_decoys(pages: list[Json], plan: Plan) -> list[Json]:
    """On a busy machine even a good rollout can be slow enough to page."""
    rolled = {one.change.entity.name for one in plan.decoys if one.change.entity.kind == "Deployment"}
    return [page for page in pages if page["labels"].get("deployment") in rolled]


def caused(experiment: Experiment, monitor: Monitor, plan: Plan, stop: threading.Event) -> Part:
    """The first root is left by itself, then undone. Each further one is then made again, by itself."""
    names, deadline = [str(root.change.entity) for root in plan.roots], plan.deadlines.recovery
    further, usual = range(1, len(names)), Deadlines()
    seen: Json = {}

    def verdict(passed: bool, finding: str) -> Part:
        return Part(name="caused", passed=passed, finding=finding, observations=seen)

    def paged(within: float) -> Json:
        return health.await_breakage(monitor, since=time.time(), hold=0, within=within, stop=stop)

    # Settling alone, and undoing the others, get just as long to work as a true cure would.
    for root in further:
        experiment.undo(root)
    experiment.settle()
    patience = max(deadline if plan.settle else 0, usual.recovery if further else 0)
    if patience:
        patience += reconnection_seconds(plan, plan.deadlines.alert + plan.recipe.window / 2)
    recovered, waited = (
        experiment.steady_state(hold=RECOVERED_SECONDS, within=patience) if patience else (False, {})
    )
    seen["without_undo"] = (
        waited if recovered else waited | paged(_PAGED_AGAIN_WITHIN) | {"patience": patience}
    )
    if seen["without_undo"]["verdict"] != "broken":
        return verdict(False, f"it recovered with {names[0]} not undone")

    deadline += (reconnection := reconnection_seconds(plan))
    experiment.undo(0)
    experiment.settle()
    met, seen["with_undo"] = experiment.steady_state(hold=RECOVERED_SECONDS, within=deadline)
    if not met:
        trouble = seen["with_undo"]["trouble"]
        return verdict(
            False, f"undoing {', '.join(names)} did not restore health in {deadline:g} s: {trouble}"
        )

    for root in further:
        experiment.redo(root)
        alone = seen.setdefault("each_alone", {})[names[root]] = paged(usual.alert)
        if alone["verdict"] != "broken":
            return verdict(False, f"{names[root]} by itself broke nothing")
        if root != further[-1]:
            experiment.undo(root)
            met, alone["with_undo"] = experiment.steady_state(
                hold=RECOVERED_SECONDS, within=usual.recovery + reconnection
            )
            if not met:
                return verdict(False, f"undoing {names[root]} a second time did not restore health")
    each = ", and each by itself broke it" if further else ""
    return verdict(
        True, f"undoing {', '.join(names)} alone restored health in {seen['with_undo']['waited']} s{each}"
    )
