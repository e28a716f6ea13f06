"""Routes each request to the Kubernetes API."""

import logging
import re
import secrets
from urllib.parse import unquote

from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError
from kubedrill.serving.kubernetes_api import listing
from kubedrill.serving.kubernetes_api.access import Action, ReadOnlyAccess
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.log_requests import container_log
from kubedrill.serving.kubernetes_api.logs import LogStore
from kubedrill.serving.kubernetes_api.printers.cells import selector
from kubedrill.serving.kubernetes_api.resources import SCALED, ApiResource, discovery
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal, no_such_path
from kubedrill.serving.kubernetes_api.store import ObjectStore
from kubedrill.serving.loopback import HttpReply, HttpRequest

_PATH = re.compile(
    r"/(?:api/(v1)|apis/([^/]+/[^/]+))(?:/namespaces/([^/]+)(?=/(?!status$|finalize$)))?"
    r"/([^/]+)(?:/([^/]+)(?:/([^/]+)(?:/.*)?)?)?"
)
_WRITES = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_PRINTED_AS = "v1.34.3"
_log = logging.getLogger(__name__)


class SnapshotApi:
    def __init__(self, store: ObjectStore, logs: LogStore, namespace: str) -> None:
        self.token = secrets.token_hex(24)
        self._store, self._logs, self._access = store, logs, ReadOnlyAccess(store, namespace)
        self._documents = discovery(store.resources.values()) | {"/version": _version(store)}

    def answer(self, request: HttpRequest) -> HttpReply:
        try:
            return self._answer(request)
        except ApiRefusal as refusal:
            return refusal.reply()
        except Exception as error:  # Its text may name a path of the host, which no agent may see.
            expected = isinstance(error, KubedrillError)
            _log.warning("could not answer %s: %s", request.path, error, exc_info=not expected)
            return ApiRefusal(500, "an error on the server has prevented the request from succeeding").reply()

    def _answer(self, request: HttpRequest) -> HttpReply:
        offered = request.headers.get("Authorization", "").encode(errors="replace")
        if not secrets.compare_digest(offered, f"Bearer {self.token}".encode()):
            raise ApiRefusal(401, "Unauthorized")
        if user := request.headers.get("Impersonate-User"):
            users = ApiResource("v1", "User", "users", "cluster")
            self._access.require(Action(verb="impersonate", resource="users", name=user), users)
        path = unquote(request.path).rstrip("/")
        if path in self._documents:
            return HttpReply.of(self._documents[path])
        if path in ("/healthz", "/livez", "/readyz"):
            return HttpReply(b"ok", content_type="text/plain")
        if not (found := _PATH.fullmatch(path)):
            raise no_such_path()
        core, grouped, namespace, plural, name, part = found.groups("")
        resource = self._store.resources.get((core or grouped, plural))
        if not resource or (namespace and not resource.namespaced):
            raise no_such_path()
        if resource.kind.startswith("SelfSubject") and request.method == "POST":
            return HttpReply.of(self._access.review(resource, request.body), 201)
        verb = _WRITES.get(request.method) or (
            "get" if name else "watch" if request.flag("watch") else "list"
        )
        verb += "collection" if verb == "delete" and not name else ""
        scope = name if resource.kind == "Namespace" else namespace
        self._access.require(
            Action(scope, verb, resource.group, resource.version, plural, part, name), resource
        )
        if not name:
            return listing.many(
                request, resource, self._store.items(resource, namespace), self._store.version
            )
        item = self._store.get(resource, namespace, name)
        if part == "log" and resource.kind == "Pod":
            return container_log(request, item, self._logs)
        if part == "scale" and resource.kind in SCALED:
            return HttpReply.of(_scale(item))
        if part not in ("", "status"):
            raise no_such_path()
        return HttpReply.of(listing.one(request, resource, item))


def _scale(item: Json) -> Json:
    kept = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")
    return {
        "kind": "Scale",
        "apiVersion": "autoscaling/v1",
        "metadata": {name: value for name, value in item["metadata"].items() if name in kept},
        "spec": {"replicas": replicas} if (replicas := at(item, "spec.replicas")) else {},
        "status": {
            "replicas": at(item, "status.replicas", 0),
            "selector": selector(at(item, "spec.selector")),
        },
    }


def _version(store: ObjectStore) -> Json:
    """A snapshot tells only its nodes' version, which is that of the API server or close to it."""
    nodes = store.items(store.resources["v1", "nodes"], "")
    versions = [str(at(node, "status.nodeInfo.kubeletVersion")) for node in nodes]
    version = next((one for one in versions if re.match(r"v\d+\.\d+\.", one)), _PRINTED_AS)
    major, minor, _ = version[1:].split(".", 2)
    unknown = dict.fromkeys(("gitCommit", "gitTreeState", "buildDate", "goVersion"), "")
    return {
        "major": major,
        "minor": minor,
        "gitVersion": version,
        "compiler": "gc",
        "platform": "linux/amd64",
    } | unknown
