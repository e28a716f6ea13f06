"""A Pod's row. Its status is no field of the Pod, but is worked out from those of its containers."""

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at, has_condition
from kubedrill.serving.kubernetes_api.printers.cells import NONE, Cells, Printer, age, since


def _pod(pod: Json) -> Cells:
    sidecars = {
        one["name"] for one in at(pod, "spec.initContainers", []) if one.get("restartPolicy") == "Always"
    }
    status, counted = _initializing(pod, sidecars)
    ready = sum(bool(one["name"] in sidecars and one.get("started") and one.get("ready")) for one in counted)
    if not status or has_condition(pod, "Initialized"):
        main = at(pod, "status.containerStatuses", [])
        running = sum(bool(one.get("ready") and at(one, "state.running") is not None) for one in main)
        status = _of_containers(pod, main, any_running=running > 0) or status
        ready, counted = ready + running, [one for one in counted if one["name"] in sidecars] + main
    restarts = sum(one.get("restartCount", 0) for one in counted)
    last = max((at(one, "lastState.terminated.finishedAt", "") for one in counted), default="")
    gates = [gate["conditionType"] for gate in at(pod, "spec.readinessGates", [])]
    return [
        f"{ready}/{len(at(pod, 'spec.containers', [])) + len(sidecars)}",
        _ending(pod) or status or _phase(pod),
        f"{restarts} ({since(last)} ago)" if restarts and last else str(restarts),
        age(pod),
        *(at(pod, path) or NONE for path in ("status.podIP", "spec.nodeName", "status.nominatedNodeName")),
        f"{sum(has_condition(pod, gate) for gate in gates)}/{len(gates)}" if gates else NONE,
    ]


def _phase(pod: Json) -> str:
    gated = any(one.get("reason") == "SchedulingGated" for one in at(pod, "status.conditions", []))
    return "SchedulingGated" if gated else str(at(pod, "status.reason") or at(pod, "status.phase", ""))


def _ending(pod: Json) -> str:
    if not at(pod, "metadata.deletionTimestamp"):
        return ""
    if at(pod, "status.reason") == "NodeLost":
        return "Unknown"
    return "" if at(pod, "status.phase") in ("Succeeded", "Failed") else "Terminating"


def _initializing(pod: Json, sidecars: set[str]) -> tuple[str, list[Json]]:
    """What holds up the init containers, if anything, and the statuses of those that have had their turn."""
    statuses = at(pod, "status.initContainerStatuses", [])
    for place, one in enumerate(statuses):
        if at(one, "state.terminated.exitCode") == 0 or (one["name"] in sidecars and one.get("started")):
            continue
        reason = _reason(one)
        progress = f"{place}/{len(at(pod, 'spec.initContainers', []))}"
        return f"Init:{progress if reason in ('', 'PodInitializing') else reason}", statuses[: place + 1]
    return "", statuses


def _of_containers(pod: Json, statuses: list[Json], *, any_running: bool) -> str:
    reason = next(filter(None, map(_reason, statuses)), "")
    if reason == "Completed" and any_running:
        return "Running" if has_condition(pod, "Ready") else "NotReady"
    return reason


def _reason(status: Json) -> str:
    if (ended := at(status, "state.terminated")) is None:
        return str(at(status, "state.waiting.reason", ""))
    code = f"Signal:{ended['signal']}" if ended.get("signal") else f"ExitCode:{ended.get('exitCode', 0)}"
    return ended.get("reason") or code


PRINTERS = {
    "Pod": Printer("Name, Ready, Status, Restarts, Age, IP*, Node*, Nominated Node*, Readiness Gates*", _pod)
}
