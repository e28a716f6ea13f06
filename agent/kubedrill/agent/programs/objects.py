"""One Kubernetes object through the window: when people changed it, how it fared, and what it acts on."""

import json
from dataclasses import dataclass, field
from typing import Any

type Json = dict[str, Any]

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
# Controllers write these, though not all of them name an owner.
_DERIVED = ("ReplicaSet", "Endpoints", "EndpointSlice", "Event", "Lease", "PersistentVolume")
_MOUNTED = ("ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "PriorityClass")


@dataclass
class History:
    name: str
    kind: str
    new: bool  # Whether its first version was written within the window.
    versions: list[Json] = field(default_factory=list)
    changes: list[float] = field(default_factory=list)
    deleted: bool = False

    def add(self, item: Json, time: float, *, deleted: bool) -> None:
        """A deletion dates from when it was asked for, however long finalizers then hold the object."""
        deleted = deleted or "deletionTimestamp" in item["metadata"]
        if self.versions:
            changed = deleted != self.deleted or _intent(item) != _intent(self.versions[-1])
        else:
            changed = self.new
        if changed:
            self.changes.append(time)
        self.deleted = deleted
        self.versions.append(item)

    @property
    def short(self) -> str:
        return self.name.rsplit("/", 1)[1]

    @property
    def changed(self) -> bool:
        return bool(self.changes)

    @property
    def controller(self) -> str | None:
        owners = self.versions[0]["metadata"].get("ownerReferences", [])
        namespace = self.name.partition("/")[0]
        return next((f"{namespace}/{o['kind']}/{o['name']}" for o in owners if o.get("controller")), None)

    @property
    def derived(self) -> bool:
        return self.kind in _DERIVED or self.controller is not None


def name_of(kind: str, metadata: Json) -> str:
    return f"{metadata.get('namespace') or 'cluster'}/{kind}/{metadata['name']}"


def _intent(item: Json) -> Json:
    rest = {key: value for key, value in item.items() if key not in ("metadata", "status")}
    if item["kind"] == "PersistentVolumeClaim":  # Binding it is the controller's doing.
        rest["spec"] = rest.get("spec", {}) | {"volumeName": None}
    return rest | {"labels": item["metadata"].get("labels")}


def unhealthy(pod: History) -> bool:
    """At capture. A crash loop is ready now and then, so a restart within the window counts too."""
    first, last = pod.versions[0], pod.versions[-1]
    return not pod.deleted and (not _well(last) or _restarts(last) > _restarts(first))


def unhealthy_all_along(pod: History) -> bool:
    return not pod.new and (not _well(pod.versions[0]) or _restarts(pod.versions[0]) > 0)


def _well(pod: Json) -> bool:
    status = pod.get("status", {})
    ready = any((one["type"], one["status"]) == ("Ready", "True") for one in status.get("conditions", []))
    return ready or status.get("phase") == "Succeeded"


def _restarts(pod: Json) -> int:
    return sum(one.get("restartCount", 0) for one in pod.get("status", {}).get("containerStatuses", []))


def governs(history: History, workload: History) -> bool:
    """Whether the object selects the workload's pods, or they use it."""
    template = workload.versions[-1]["spec"]["template"]
    labels = template["metadata"].get("labels", {})
    specs = [version.get("spec", {}) for version in history.versions]
    match history.kind:
        case "NetworkPolicy":
            return any(_selects(spec.get("podSelector", {}), labels) for spec in specs)
        case "Service":
            return any(s.get("selector") and _selects({"matchLabels": s["selector"]}, labels) for s in specs)
        case "PodDisruptionBudget":
            return any("selector" in spec and _selects(spec["selector"], labels) for spec in specs)
        case "HorizontalPodAutoscaler":
            return any(spec["scaleTargetRef"]["name"] == workload.short for spec in specs)
    return history.kind in _MOUNTED and f'"{history.short}"' in json.dumps(template)


def _selects(selector: Json, labels: Json) -> bool:
    terms = [(key, "In", [value]) for key, value in selector.get("matchLabels", {}).items()]
    terms += [(t["key"], t["operator"], t.get("values")) for t in selector.get("matchExpressions", [])]
    return all(
        (labels.get(key) in values if values else key in labels) == (operator in ("In", "Exists"))
        for key, operator, values in terms
    )
