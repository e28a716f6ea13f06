"""Label selectors and field selectors."""

import re
from collections.abc import Callable

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.implied import EVENT_FIELDS
from kubedrill.serving.kubernetes_api.resources import ApiResource
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal

type Test = Callable[[Json], bool]

_KEY, _VALUE = r"[A-Za-z\d][\w./-]*", r"[\w.-]*"
_LABEL_TERM = re.compile(
    rf"!\s*(?P<absent>{_KEY})|(?P<key>{_KEY})(?:\s*(?P<sign>==?|!=|[<>])\s*(?P<value>{_VALUE})"
    r"|\s+(?P<word>in|notin)\s*\((?P<values>[\w.,\s-]*)\))?"
)
_REFERENCE = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")
_SPEC_OF_POD = ("nodeName", "restartPolicy", "schedulerName", "serviceAccountName")


def _plain(*paths: str) -> dict[str, Callable[[Json], object]]:
    return {path: (lambda item, path=path: at(item, path, "")) for path in paths}  # type: ignore[misc]


# Beyond the name and the namespace, each kind can be selected by only these.
_FIELDS: dict[str, dict[str, Callable[[Json], object]]] = {
    "Pod": _plain(*(f"spec.{name}" for name in _SPEC_OF_POD), "status.phase", "status.podIP")
    | _plain("status.nominatedNodeName")
    | {"spec.hostNetwork": lambda pod: at(pod, "spec.hostNetwork", False)},
    "Event": _plain(
        *(f"involvedObject.{name}" for name in _REFERENCE), "reason", "reportingComponent", "type"
    )
    | {"source": lambda event: at(event, "source.component") or at(event, "reportingComponent", "")},
    "Job": {"status.successful": lambda job: at(job, "status.succeeded", 0)},
    "Namespace": _plain("status.phase"),
    "Node": {"spec.unschedulable": lambda node: at(node, "spec.unschedulable", False)},
    "ReplicaSet": {"status.replicas": lambda one: at(one, "status.replicas", 0)},
    "ReplicationController": {"status.replicas": lambda one: at(one, "status.replicas", 0)},
    "Secret": _plain("type"),
    "Service": _plain("spec.clusterIP", "spec.type"),
}
_OF_EVENTS_GROUP = _plain(
    *(f"{EVENT_FIELDS['involvedObject']}.{name}" for name in _REFERENCE),
    "reason",
    "reportingController",
    "type",
)


def label_tests(selector: str) -> list[Test]:
    terms = re.split(r",(?![^(]*\))", selector) if selector.strip() else []
    return [_label_test(term.strip()) for term in terms]


def _label_test(term: str) -> Test:
    found = _LABEL_TERM.fullmatch(term)
    if not found or (found["sign"] in ("<", ">") and not found["value"].isdecimal()):
        raise ApiRefusal(400, f"unable to parse requirement: {term!r} is not a label's requirement")
    operator = found["sign"] or found["word"]
    values = [value.strip() for value in (found["value"] or found["values"] or "").split(",")]

    def test(item: Json) -> bool:
        value = at(item, "metadata.labels", {}).get(found["key"] or found["absent"])
        if not operator:
            return (value is None) == bool(found["absent"])
        if operator in ("<", ">"):
            difference = int(value) - int(values[0]) if str(value).isdecimal() else 0
            return difference < 0 if operator == "<" else difference > 0
        return (value in values) != (operator in ("!=", "notin"))

    return test


def field_tests(selector: str, resource: ApiResource) -> list[Test]:
    own = _OF_EVENTS_GROUP if resource.group == "events.k8s.io" else _FIELDS.get(resource.kind, {})
    known = _plain("metadata.name", "metadata.namespace") | own

    def test_of(term: str) -> Test:
        if not (found := re.fullmatch(r"(.*?)(!=|==?)(.*)", term, re.DOTALL)):
            raise ApiRefusal(400, f"invalid selector: '{selector}'; can't understand '{term}'")
        name, sign, wanted = found[1], found[2], re.sub(r"\\(.)", r"\1", found[3])
        if name not in known and own:
            raise ApiRefusal(400, f"field label not supported: {name}")
        if name not in known:
            raise ApiRefusal(
                400, f'"{name}" is not a known field selector: only "metadata.name", "metadata.namespace"'
            )
        return lambda item: (_spelled(known[name](item)) == wanted) != (sign == "!=")

    return [test_of(term) for term in re.findall(r"(?:\\.|[^,])+", selector)]


def _spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
