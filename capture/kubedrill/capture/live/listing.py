"""Every object of a namespace, of whatever kinds the cluster has, and those beyond it that bear on it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kubedrill.capture.own import Scope
from kubedrill.capture.relevance import BEYOND, bearing_on
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.formats import limits
from kubedrill.formats.documents import Json, suggestion
from kubedrill.formats.entity import KINDS
from kubedrill.formats.errors import BadInput

_PAGE = "500"
# The first repeats the core group's events, and the others serve figures that are no stored objects.
_NOT_OBJECTS = ("events.k8s.io", "metrics.k8s.io", "custom.metrics.k8s.io", "external.metrics.k8s.io")
_REASONS = {403: "forbidden", 410: "the list expired on the way, and is incomplete"}


class _Resource(NamedTuple):
    api_version: str
    kind: str
    path: str


def everything(kube: Kube, scope: Scope) -> list[Json]:
    lacking: dict[str, list[str]] = defaultdict(list)
    items = _namespace(kube, scope.namespace, lacking)
    beyond = [_Resource(KINDS[kind].api_version, kind, path_of(kind)) for kind in BEYOND]
    for resource in (*_namespaced(kube, scope.namespace, lacking), *beyond):
        try:
            for count, item in enumerate(_listed(kube, resource)):
                if count == limits.OBJECTS_OF_A_KIND:
                    lacking[f"over the limit, and only the first {count:,} are shown"].append(resource.kind)
                    break
                items.append(item)
        except ApiError as error:
            if error.status in (0, 401):
                raise
            lacking[_REASONS.get(error.status, f"refused with {error.status}")].append(resource.kind)
    if not any(item["metadata"].get("namespace") for item in items):
        raise BadInput(f"this account can read nothing in a namespace {scope.namespace}")
    for reason, kinds in lacking.items():
        scope.notes.say(f"{reason}: {', '.join(sorted(kinds))}")
    if "Secret" in lacking.get(_REASONS[403], ()):
        scope.notes.say("the values of Secrets are unknown, so they are hidden only by their names or shapes")
    return bearing_on(scope.namespace, items)


def _namespace(kube: Kube, name: str, lacking: dict[str, list[str]]) -> list[Json]:
    try:
        if found := kube.get("Namespace", name):
            return [found]
        near = suggestion(name, [item["metadata"]["name"] for item in kube.items("Namespace")])
    except ApiError as error:
        if error.status != 403:
            raise
        lacking[_REASONS[403]].append("Namespace")
        return []
    raise BadInput(f"the cluster has no namespace {name}.{near}")


def _namespaced(kube: Kube, namespace: str, lacking: dict[str, list[str]]) -> Iterator[_Resource]:
    """A kind may be served in only some versions of its group. The preferred one is listed first."""
    groups = [group for group in kube.call("GET", "/apis")["groups"] if group["name"] not in _NOT_OBJECTS]
    met = set()
    for version in ("v1", *(one["groupVersion"] for group in groups for one in group.get("versions") or [])):
        root = "/api/v1" if version == "v1" else f"/apis/{version}"
        try:
            resources = kube.call("GET", root).get("resources") or []
        except ApiError:
            lacking["API groups that did not answer"].append(version)
            continue
        for one in resources:
            key = version.rpartition("/")[0], one["name"]
            if (
                one.get("namespaced")
                and "list" in (one.get("verbs") or [])
                and "/" not in one["name"]
                and key not in met
            ):
                met.add(key)
                yield _Resource(version, one["kind"], f"{root}/namespaces/{namespace}/{one['name']}")


def _listed(kube: Kube, resource: _Resource) -> Iterator[Json]:
    header, query = {"apiVersion": resource.api_version, "kind": resource.kind}, {"limit": _PAGE}
    while True:
        page = kube.call("GET", resource.path, query)
        yield from (header | item for item in page["items"] or [])
        if not (further := page["metadata"].get("continue")):
            return
        query = {"limit": _PAGE, "continue": further}
