"""The rows of what runs Pods, and of what scales and protects them."""

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at, has_condition
from kubedrill.serving.kubernetes_api.printers.cells import (
    NONE,
    UNKNOWN,
    UNSET,
    Cells,
    Printer,
    age,
    containers,
    labels,
    numbers,
    selector,
    since,
)

_WIDE = "Containers*, Images*, Selector*"
_REPLICAS = ("spec.replicas", "status.replicas", "status.readyReplicas")
_DAEMONS = ("desiredNumberScheduled", "currentNumberScheduled", "numberReady", "updatedNumberScheduled")
_SHOWN_TARGETS = 2


def _wide(item: Json) -> Cells:
    return [*containers(item), selector(at(item, "spec.selector"))]


def _ready(item: Json) -> str:
    return f"{at(item, 'status.readyReplicas', 0)}/{at(item, 'spec.replicas', 0)}"


def _deployment(item: Json) -> Cells:
    counts = numbers(item, "status.updatedReplicas", "status.availableReplicas")
    return [_ready(item), *counts, age(item), *_wide(item)]


def _daemon_set(item: Json) -> Cells:
    counts = numbers(item, *(f"status.{name}" for name in (*_DAEMONS, "numberAvailable")))
    return [*counts, labels(at(item, "spec.template.spec.nodeSelector")), age(item), *_wide(item)]


def _job(job: Json) -> Cells:
    states = {name: has_condition(job, name) for name in ("Complete", "Failed")}
    states["Terminating"] = bool(at(job, "metadata.deletionTimestamp"))
    states |= {
        name: has_condition(job, name) for name in ("Suspended", "FailureTarget", "SuccessCriteriaMet")
    }
    parallel, start = at(job, "spec.parallelism", 0), at(job, "status.startTime")
    wanted = at(job, "spec.completions", f"1 of {parallel}" if parallel > 1 else 1)
    return [
        next((name for name, holds in states.items() if holds), "Running"),
        f"{at(job, 'status.succeeded', 0)}/{wanted}",
        since(start, at(job, "status.completionTime")) if start else "",
        age(job),
        *_wide(job),
    ]


def _cron_job(item: Json) -> Cells:
    last = at(item, "status.lastScheduleTime")
    return [
        at(item, "spec.schedule", ""),
        at(item, "spec.timeZone", NONE),
        str(at(item, "spec.suspend", UNSET)),
        len(at(item, "status.active", [])),
        since(last) if last else NONE,
        age(item),
        *_wide(at(item, "spec.jobTemplate", {})),
    ]


def _revision(item: Json) -> Cells:
    owner = next((one for one in at(item, "metadata.ownerReferences", []) if one.get("controller")), None)
    kind = owner and f"{owner['kind'].lower()}.{owner['apiVersion'].rpartition('/')[0]}".rstrip(".")
    return [f"{kind}/{owner['name']}" if owner else NONE, at(item, "revision", 0), age(item)]


def _autoscaler(item: Json) -> Cells:
    wanted, seen = at(item, "spec.metrics", []), at(item, "status.currentMetrics", [])
    targets = [_target(one, seen[place] if place < len(seen) else {}) for place, one in enumerate(wanted)]
    more = f" + {len(targets) - _SHOWN_TARGETS} more..." if len(targets) > _SHOWN_TARGETS else ""
    return [
        f"{at(item, 'spec.scaleTargetRef.kind')}/{at(item, 'spec.scaleTargetRef.name')}",
        ", ".join(targets[:_SHOWN_TARGETS]) + more or NONE,
        str(at(item, "spec.minReplicas", UNSET)),
        *numbers(item, "spec.maxReplicas", "status.currentReplicas"),
        age(item),
    ]


def _target(wanted: Json, seen: Json) -> str:
    source = wanted["type"][0].lower() + wanted["type"][1:]
    target, current = at(wanted, f"{source}.target", {}), at(seen, f"{source}.current", {})
    of_resource = source in ("resource", "containerResource")
    field = "averageValue" if "averageValue" in target else "averageUtilization" if of_resource else "value"
    unit = "%" if field == "averageUtilization" else ""
    figures = "/".join(
        f"{side[field]}{unit}" if field in side else lack
        for side, lack in ((current, UNKNOWN), (target, "<auto>"))
    )
    if of_resource:
        return f"{at(wanted, f'{source}.name')}: {figures}"
    return f"{figures} (avg)" if field == "averageValue" and source != "pods" else figures


def _budget(item: Json) -> Cells:
    bounds = [str(at(item, f"spec.{name}", "N/A")) for name in ("minAvailable", "maxUnavailable")]
    return [*bounds, at(item, "status.disruptionsAllowed", 0), age(item)]


PRINTERS = {
    "Deployment": Printer(f"Name, Ready, Up-to-date, Available, Age, {_WIDE}", _deployment),
    "ReplicaSet": Printer(
        f"Name, Desired, Current, Ready, Age, {_WIDE}",
        lambda one: [*numbers(one, *_REPLICAS), age(one), *_wide(one)],
    ),
    "ReplicationController": Printer(
        f"Name, Desired, Current, Ready, Age, {_WIDE}",
        lambda one: [*numbers(one, *_REPLICAS), age(one), *containers(one), labels(at(one, "spec.selector"))],
    ),
    "StatefulSet": Printer(
        "Name, Ready, Age, Containers*, Images*", lambda one: [_ready(one), age(one), *containers(one)]
    ),
    "DaemonSet": Printer(
        f"Name, Desired, Current, Ready, Up-to-date, Available, Node Selector, Age, {_WIDE}", _daemon_set
    ),
    "Job": Printer(f"Name, Status, Completions, Duration, Age, {_WIDE}", _job),
    "CronJob": Printer(f"Name, Schedule, Timezone, Suspend, Active, Last Schedule, Age, {_WIDE}", _cron_job),
    "ControllerRevision": Printer("Name, Controller, Revision, Age", _revision),
    "HorizontalPodAutoscaler": Printer(
        "Name, Reference, Targets, MinPods, MaxPods, Replicas, Age", _autoscaler
    ),
    "PodDisruptionBudget": Printer("Name, Min Available, Max Unavailable, Allowed Disruptions, Age", _budget),
}
