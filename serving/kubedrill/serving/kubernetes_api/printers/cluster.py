"""The rows of nodes, namespaces, priorities and events."""

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at, has_condition
from kubedrill.serving.kubernetes_api.implied import EVENT_FIELDS
from kubedrill.serving.kubernetes_api.printers.cells import NONE, UNKNOWN, Cells, Printer, age, since

_ROLE = "node-role.kubernetes.io/"
_CORE_FIELDS = {new: old for old, new in EVENT_FIELDS.items()}


def _node(node: Json) -> Cells:
    reports = any(one.get("type") == "Ready" for one in at(node, "status.conditions", []))
    status = "Ready" if has_condition(node, "Ready") else "NotReady" if reports else "Unknown"
    labels = at(node, "metadata.labels", {})
    roles = {name.removeprefix(_ROLE) for name in labels if name.startswith(_ROLE)} | {
        labels.get("kubernetes.io/role")
    }
    addresses = {one["type"]: one["address"] for one in reversed(at(node, "status.addresses", []))}
    about = ("osImage", "kernelVersion", "containerRuntimeVersion")
    return [
        status + (",SchedulingDisabled" if at(node, "spec.unschedulable") else ""),
        ",".join(sorted(filter(None, roles))) or NONE,
        age(node),
        at(node, "status.nodeInfo.kubeletVersion", ""),
        *(addresses.get(kind, NONE) for kind in ("InternalIP", "ExternalIP")),
        *(at(node, f"status.nodeInfo.{name}") or UNKNOWN for name in about),
    ]


def _event(given: Json) -> Cells:
    event = {_CORE_FIELDS.get(name, name): value for name, value in given.items()}
    first = event.get("firstTimestamp") or event.get("eventTime")
    target = f"{at(event, 'involvedObject.kind', '').lower()}/{at(event, 'involvedObject.name', '')}"
    component = at(event, "source.component") or at(event, "reportingComponent", "")
    instance = at(event, "source.host") or event.get("reportingInstance")
    return [
        since(at(event, "series.lastObservedTime") or event.get("lastTimestamp") or first),
        at(event, "type", ""),
        at(event, "reason", ""),
        target.rstrip("/"),
        at(event, "involvedObject.fieldPath", ""),
        f"{component}, {instance}" if instance else component,
        at(event, "message", "").strip(),
        since(first),
        at(event, "series.count") or event.get("count") or 1,
    ]


def _priority(item: Json) -> Cells:
    return [
        at(item, "value", 0),
        at(item, "globalDefault", False),
        age(item),
        at(item, "preemptionPolicy", ""),
    ]


PRINTERS = {
    "Node": Printer(
        "Name, Status, Roles, Age, Version, "
        "Internal-IP*, External-IP*, OS-Image*, Kernel-Version*, Container-Runtime*",
        _node,
    ),
    "Namespace": Printer("Name, Status, Age", lambda one: [at(one, "status.phase", ""), age(one)]),
    "Event": Printer(
        "Last Seen, Type, Reason, Object, Subobject*, Source*, Message, First Seen*, Count*, Name*", _event
    ),
    "PriorityClass": Printer("Name, Value, Global-Default, Age, PreemptionPolicy", _priority),
}
