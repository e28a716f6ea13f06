"""An object's series, under the names and labels that kube-state-metrics documents."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from monitoring.checks import Json

type Series = Iterator[tuple[str, dict[str, str], float]]

_QUANTITY = re.compile(r"([-+\d.]+(?:[eE][-+]?\d+)?)(\w*)")
_FACTORS = {"n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1, "k": 1e3} | {
    prefix + binary: base ** (power + 1)
    for power, prefix in enumerate("KMGTPE")
    for binary, base in (("", 1000), ("i", 1024))
}
_UNITS = {"cpu": "core", "memory": "byte", "ephemeral-storage": "byte", "storage": "byte"}


def _at(item: Any, path: str, default: Any = None) -> Any:
    for name in path.split("."):
        if (item := item.get(name)) is None:
            return default
    return item


def _amount(quantity: str) -> float:
    found = _QUANTITY.fullmatch(quantity)
    return float(found[1]) * _FACTORS[found[2]] if found else float("nan")


def _amounts(metric: str, amounts: Json, **labels: str) -> Series:
    for resource, quantity in amounts.items():
        about = {"resource": re.sub(r"\W", "_", resource), "unit": _UNITS.get(resource, "integer")}
        yield metric, labels | about, _amount(quantity)


def _time(metric: str, moment: str | None, **labels: str) -> Series:
    if moment:
        yield metric, labels, datetime.fromisoformat(moment).timestamp()


def _one_of(metric: str, label: str, states: str, present: str, **labels: str) -> Series:
    """A series for each state, which is 1 for the present one."""
    for state in states.split():
        yield metric, labels | {label: state}, state.lower() == present.lower()


def _conditions(item: Json) -> Series:
    for one in _at(item, "status.conditions", []):
        yield from _one_of(
            "status_condition", "status", "true false unknown", one["status"], condition=one["type"]
        )


def _named_conditions(item: Json, **metrics: str) -> Series:
    for one in _at(item, "status.conditions", []):
        if one["type"] in metrics:
            yield from _one_of(metrics[one["type"]], "condition", "true false unknown", one["status"])


def _owners(item: Json) -> Series:
    for one in _at(item, "metadata.ownerReferences", [{"kind": "", "name": ""}]):
        is_controller = str(one.get("controller", "")).lower()
        yield (
            "owner",
            {"owner_kind": one["kind"], "owner_name": one["name"], "owner_is_controller": is_controller},
            1,
        )


def _pod(pod: Json) -> Series:
    owner, node = _at(pod, "metadata.ownerReferences", [{}])[0], _at(pod, "spec.nodeName", "")
    places = {"node": node, "pod_ip": _at(pod, "status.podIP", ""), "host_ip": _at(pod, "status.hostIP", "")}
    yield "info", places | {f"created_by_{part}": owner.get(part, "") for part in ("kind", "name")}, 1
    yield from _owners(pod)
    yield from _time("start_time", _at(pod, "status.startTime"))
    yield from _one_of(
        "status_phase", "phase", "Pending Running Succeeded Failed Unknown", _at(pod, "status.phase", "")
    )
    yield from _named_conditions(pod, Ready="status_ready", PodScheduled="status_scheduled")
    if any(one.get("reason") == "Unschedulable" for one in _at(pod, "status.conditions", [])):
        yield "status_unschedulable", {}, 1
    for container in pod["spec"]["containers"]:
        for bound in ("requests", "limits"):
            amounts = _at(container, f"resources.{bound}", {})
            yield from _amounts(
                f"container_resource_{bound}", amounts, container=container["name"], node=node
            )
    for prefix, field in (("container", "containerStatuses"), ("init_container", "initContainerStatuses")):
        for status in _at(pod, f"status.{field}", []):
            for metric, labels, value in _container(status):
                yield f"{prefix}_{metric}", {"container": status["name"]} | labels, value


def _container(status: Json) -> Series:
    yield "info", {"image": status["image"]}, 1
    yield "status_ready", {}, status["ready"]
    yield "status_restarts_total", {}, status["restartCount"]
    for state in ("running", "waiting", "terminated"):
        yield f"status_{state}", {}, state in status["state"]
        if reason := _at(status, f"state.{state}.reason"):
            yield f"status_{state}_reason", {"reason": reason}, 1
    if last := _at(status, "lastState.terminated"):
        yield "status_last_terminated_reason", {"reason": last.get("reason", "")}, 1


def _stateful_set(item: Json) -> Series:
    for which in ("current", "update"):
        if revision := _at(item, f"status.{which}Revision"):
            yield f"status_{which}_revision", {"revision": revision}, 1


def _job(job: Json) -> Series:
    yield from _owners(job)
    yield from _time("status_start_time", _at(job, "status.startTime"))
    yield from _time("status_completion_time", _at(job, "status.completionTime"))
    yield from _named_conditions(job, Complete="complete", Failed="failed")


def _cron_job(item: Json) -> Series:
    yield (
        "info",
        {"schedule": item["spec"]["schedule"], "concurrency_policy": item["spec"]["concurrencyPolicy"]},
        1,
    )
    yield "status_active", {}, len(_at(item, "status.active", []))
    yield from _time("status_last_schedule_time", _at(item, "status.lastScheduleTime"))


def _quota(item: Json) -> Series:
    for which in ("hard", "used"):
        for resource, quantity in _at(item, f"status.{which}", {}).items():
            yield "", {"resource": resource, "type": which}, _amount(quantity)


def _claim(item: Json) -> Series:
    spec = item["spec"]
    yield (
        "info",
        {"storageclass": spec.get("storageClassName", ""), "volumename": spec.get("volumeName", "")},
        1,
    )
    yield "resource_requests_storage_bytes", {}, _amount(_at(spec, "resources.requests.storage", "0"))
    yield from _one_of("status_phase", "phase", "Pending Bound Lost", _at(item, "status.phase", ""))


def _node(node: Json) -> Series:
    yield "info", {"kubelet_version": _at(node, "status.nodeInfo.kubeletVersion", "")}, 1
    yield from _conditions(node)
    for which in ("allocatable", "capacity"):
        yield from _amounts(f"status_{which}", _at(node, f"status.{which}", {}))


class _Kind(NamedTuple):
    """`fields` gives the path of each plain number. The API leaves out one that is 0."""

    name: str
    fields: dict[str, str]
    more: Callable[[Json], Series] = lambda _: iter(())
    label: str = ""  # That of an object's name, where it is not `name`.


_GENERATIONS = {
    "metadata_generation": "metadata.generation",
    "status_observed_generation": "status.observedGeneration",
}


def _replicas(*states: str) -> dict[str, str]:
    of_states = {f"status_replicas_{state}": f"status.{state}Replicas" for state in states}
    return _GENERATIONS | {"status_replicas": "status.replicas"} | of_states


def _of(part: str, *fields: str) -> dict[str, str]:
    return {f"{part}_{re.sub('(?=[A-Z])', '_', field).lower()}": f"{part}.{field}" for field in fields}


RESOURCES = {
    "/api/v1/pods": _Kind("pod", {}, _pod),
    "/api/v1/nodes": _Kind("node", _of("spec", "unschedulable"), _node),
    "/api/v1/resourcequotas": _Kind("resourcequota", {}, _quota),
    "/api/v1/persistentvolumeclaims": _Kind("persistentvolumeclaim", {}, _claim),
    "/apis/apps/v1/deployments": _Kind(
        "deployment",
        _replicas("ready", "available", "unavailable", "updated") | _of("spec", "replicas", "paused"),
        _conditions,
    ),
    "/apis/apps/v1/replicasets": _Kind(
        "replicaset", _of("spec", "replicas") | _of("status", "replicas", "readyReplicas"), _owners
    ),
    "/apis/apps/v1/statefulsets": _Kind(
        "statefulset",
        _replicas("ready", "available", "current", "updated") | {"replicas": "spec.replicas"},
        _stateful_set,
    ),
    "/apis/apps/v1/daemonsets": _Kind(
        "daemonset",
        _GENERATIONS
        | _of("status", "currentNumberScheduled", "desiredNumberScheduled", "updatedNumberScheduled")
        | _of("status", "numberAvailable", "numberMisscheduled", "numberReady", "numberUnavailable"),
    ),
    "/apis/batch/v1/jobs": _Kind("job", _of("status", "active", "failed", "succeeded"), _job, "job_name"),
    "/apis/batch/v1/cronjobs": _Kind("cronjob", _of("spec", "suspend"), _cron_job),
    "/apis/autoscaling/v2/horizontalpodautoscalers": _Kind(
        "horizontalpodautoscaler",
        _of("spec", "minReplicas", "maxReplicas") | _of("status", "currentReplicas", "desiredReplicas"),
        _conditions,
    ),
    "/apis/policy/v1/poddisruptionbudgets": _Kind(
        "poddisruptionbudget",
        _of("status", "currentHealthy", "desiredHealthy", "expectedPods")
        | {"status_pod_disruptions_allowed": "status.disruptionsAllowed"},
    ),
}


def series_of(resource: str, item: Json) -> Series:
    kind, metadata = RESOURCES[resource], item["metadata"]
    own = {"namespace": metadata["namespace"]} if "namespace" in metadata else {}
    own[kind.label or kind.name] = metadata["name"]
    plain: Series = ((metric, {}, _at(item, path, 0)) for metric, path in kind.fields.items())
    for metric, labels, value in (*_time("created", metadata["creationTimestamp"]), *plain, *kind.more(item)):
        yield f"kube_{kind.name}_{metric}".rstrip("_"), own | labels, float(value)
