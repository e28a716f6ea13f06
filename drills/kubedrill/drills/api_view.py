"""What a responder sees of the API: its own drill, as if the cluster held nothing else.

RBAC can allow or refuse a read, but cannot narrow one. So the proxy asks here what to do with each request.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, urlencode

from kubedrill.cluster.kube import Kube
from kubedrill.drills import discovery, resource_metrics
from kubedrill.drills.calls import RequestTarget, plain_path
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import GROUP
from kubedrill.serving.kubernetes_api.resources import built_in
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal, no_such_path
from kubedrill.serving.loopback import HttpReply, HttpRequest

_NAMESPACED = {f"{one.root}/{one.plural}" for one in built_in().values() if one.namespaced}
# A page's token names an object, which may be another's.
_SET_HERE = ("continue", "fieldSelector", "limit", "resourceVersion", "resourceVersionMatch", "watch")


class Forward(NamedTuple):
    """A request goes on to the API. `edit` changes the body of a reply with status 200."""

    target: str
    edit: Callable[[bytes], bytes] | None = None


class ApiView:
    def __init__(self, kube: Kube, namespace: str, cluster_objects: dict[str, list[str]]) -> None:
        """`cluster_objects` gives the names of the drill's objects that have no namespace, by kind."""
        self._kube, self._namespace = kube, namespace
        self._names = cluster_objects | {"Namespace": [namespace]}

    def route(self, request: HttpRequest) -> Forward | HttpReply:
        """Raises ApiRefusal. The path that is sent on is the one that was judged."""
        path, fields, asked = plain_path(request.path), request.fields, RequestTarget.of(request.path)
        if path.split("/")[1:3] == ["apis", resource_metrics.METRICS_GROUP]:
            return resource_metrics.answer(self._kube, self._namespace, replace(request, path=path))
        if GROUP in path.split("/") and not asked.kind:  # RBAC refuses the resources themselves.
            raise no_such_path()
        if request.method in ("GET", "HEAD"):
            if path in _NAMESPACED:
                root, _, plural = path.rpartition("/")
                path = f"{root}/namespaces/{self._namespace}/{plural}"
            elif asked.kind == "PersistentVolume" and asked.name:
                self._require_own_volume(asked.name)
            elif asked.kind in (*self._names, "PersistentVolume") and not asked.name:
                fields = self._without_others(asked.kind, request)
        # A proxied path, as to a pod, may need its last slash.
        path += "/" if asked.part and request.path.endswith("/") else ""
        return Forward(f"{quote(path, '/:')}?{urlencode(fields)}".rstrip("?"), discovery.EDITS.get(path))

    def _without_others(self, kind: str, request: HttpRequest) -> list[tuple[str, str]]:
        if request.field("watch").lower() in ("true", "1"):  # RBAC allows a watch only of its own, by name.
            return request.fields
        present = self._kube.listing(kind)
        terms = [
            f"metadata.name!={one['metadata']['name']}" for one in present["items"] if not self._owns(one)
        ]
        return [
            *(pair for pair in request.fields if pair[0] not in _SET_HERE),
            ("fieldSelector", ",".join(filter(None, [*terms, request.field("fieldSelector")]))),
            # What another drill makes in the meantime is not yet in this version.
            ("resourceVersion", present["metadata"]["resourceVersion"]),
            ("resourceVersionMatch", "Exact"),
        ]

    def _require_own_volume(self, name: str) -> None:
        volume = self._kube.get("PersistentVolume", quote(name))
        if not (volume and self._owns(volume)):
            raise ApiRefusal(
                404, f'persistentvolumes "{name}" not found', name=name, kind="persistentvolumes"
            )

    def _owns(self, item: Json) -> bool:
        if item["kind"] == "PersistentVolume":
            return bool(item["spec"].get("claimRef", {}).get("namespace") == self._namespace)
        return item["metadata"]["name"] in self._names[item["kind"]]
