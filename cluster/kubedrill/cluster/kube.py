"""The one adapter over the Kubernetes client. Objects are plain JSON, which is several times faster."""

import copy
import json
import logging
import os
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

import urllib3
import yaml

from kubedrill.cluster.waiting import stretched
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS, Entity
from kubedrill.formats.errors import BadInput, KubedrillError

MANAGER = "kubedrill"
TIMEOUT = 30
# With 429 the API says that it did nothing, and when to ask again. It does so under load, and for a
# moment after a new resource type is established.
_WHEN_BUSY = urllib3.Retry(
    total=None,
    connect=False,
    read=False,
    other=0,
    redirect=False,
    status=20,
    status_forcelist=[429],
    allowed_methods=None,
    raise_on_status=False,
)
# With any of these in a name, a request would reach another object than the one that it names.
_MISLEADING = re.compile(r"[?#%\\]|/\.{0,2}(/|$)")

_log = logging.getLogger(__name__)

type Query = Mapping[str, str]
type WriteCheck = Callable[[str, str, Any], None]  # Given the method, the path and the body, it may raise.


class ApiError(KubedrillError):
    """The API refused a request, or did not answer it (status 0)."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class OutOfScope(BadInput):
    """A write was not sent, since its object is not the writer's to change."""


def path_of(kind: str, namespace: str | None = None, name: str | None = None) -> str:
    known = KINDS[kind]
    root = "/api/v1" if known.api_version == "v1" else f"/apis/{known.api_version}"
    scope = f"/namespaces/{namespace}" if namespace and known.namespaced else ""
    return f"{root}{scope}/{known.plural}" + (f"/{name}" if name else "")


class Kube:
    def __init__(self, kubeconfig: Path | None = None, context: str | None = None) -> None:
        """A context alone is one of the user's. With neither, the pod's own service account is used."""
        from kubernetes import client, config  # Takes most of a second, which many commands need not pay.

        self.in_cluster = not kubeconfig and not context
        self.settings: Any = client.Configuration()
        try:
            if self.in_cluster:
                config.load_incluster_config(self.settings)
            else:
                config.load_kube_config(_files(kubeconfig), context, self.settings, persist_config=False)
        except (config.ConfigException, yaml.YAMLError) as error:
            raise BadInput(f"cannot use {_files(kubeconfig)}: {error}") from error
        self.settings.connection_pool_maxsize = 256
        self.settings.retries = _WHEN_BUSY
        if self.in_cluster or urllib3.util.parse_url(self.settings.host).host in ("127.0.0.1", "localhost"):
            self.settings.proxy = None
        self._client = client.ApiClient(self.settings)
        self._tls_error: type[Exception] = client.ApiException
        self._write_checks: tuple[WriteCheck, ...] = (_require_plain_path,)

    def checked_by(self, check: WriteCheck) -> Self:
        """The same connection, on which every write must pass this check too."""
        checked = copy.copy(self)
        checked._write_checks = (*self._write_checks, check)
        return checked

    def _check_write(self, method: str, path: str, body: object = None) -> None:
        for check in self._write_checks:
            check(method, path, body)

    def open(
        self,
        method: str,
        path: str,
        query: Query | None = None,
        body: object = None,
        *,
        content_type: str = "application/json",
        timeout: float | None = TIMEOUT,
    ) -> urllib3.HTTPResponse:
        if method != "GET":
            self._check_write(method, path, body)
        request = self._client.param_serialize(
            method,
            path,
            query_params=list((query or {}).items()),
            header_params={"Content-Type": content_type},
            body=body,
            auth_settings=["BearerToken"],
        )
        try:
            response: urllib3.HTTPResponse = self._client.call_api(
                *request, _request_timeout=timeout and stretched(timeout)
            ).response
        except (urllib3.exceptions.HTTPError, self._tls_error) as error:
            raise ApiError(0, f"the cluster's API did not answer {method} {path}: {error}") from error
        if method != "GET":  # Reads come many times a second. A body may hold a Secret.
            _log.debug("%s %s: %d", method, path, response.status)
        if response.status >= 400:
            text = response.data.decode(errors="replace")
            message = json.loads(text).get("message", text) if text.startswith("{") else text
            raise ApiError(response.status, f"{method} {path} was refused: {message}")
        return response

    def read(
        self, method: str, path: str, query: Query | None = None, body: object = None, **options: Any
    ) -> bytes:
        try:
            return self.open(method, path, query, body, **options).data
        except urllib3.exceptions.HTTPError as error:
            raise ApiError(0, f"the cluster's API broke off {method} {path}: {error}") from error

    def call(
        self, method: str, path: str, query: Query | None = None, body: object = None, **options: Any
    ) -> Json:
        reply: Json = json.loads(self.read(method, path, query, body, **options))
        return reply

    def get(self, kind: str, name: str, namespace: str | None = None) -> Json | None:
        try:
            return self.call("GET", path_of(kind, namespace, name))
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def listing(self, kind: str, namespace: str | None = None, query: Query | None = None) -> Json:
        listing = self.call("GET", path_of(kind, namespace), query)
        header = {"apiVersion": KINDS[kind].api_version, "kind": kind}
        return listing | {"items": [header | item for item in listing["items"]]}

    def items(self, kind: str, namespace: str | None = None, labels: str = "") -> list[Json]:
        return list(self.listing(kind, namespace, {"labelSelector": labels})["items"])

    def create(self, manifest: Json, manager: str = MANAGER) -> Json:
        path = path_of(manifest["kind"], manifest["metadata"].get("namespace"))
        return self.call("POST", path, _writing(manager), manifest)

    def apply(self, manifest: Json, manager: str = MANAGER) -> Json:
        query = _writing(manager) | {"force": "true"}
        path = _path(Entity.of(manifest))
        return self.call("PATCH", path, query, manifest, content_type="application/apply-patch+yaml")

    def patch(
        self, entity: Entity, patch: Json | list[Json], manager: str = MANAGER, subresource: str = ""
    ) -> Json:
        """A list is a JSON patch, and a mapping a merge patch."""
        content_type = f"application/{'json' if isinstance(patch, list) else 'merge'}-patch+json"
        path = f"{_path(entity)}/{subresource}".rstrip("/")
        return self.call("PATCH", path, _writing(manager), patch, content_type=content_type)

    def delete(self, entity: Entity, *, dependents_first: bool = False) -> None:
        try:
            self.read(
                "DELETE",
                _path(entity),
                {"propagationPolicy": "Foreground" if dependents_first else "Background"},
            )
        except ApiError as error:
            if error.status != 404:
                raise

    def delete_all(self, kind: str, namespace: str | None = None, labels: str = "") -> None:
        self.read(
            "DELETE", path_of(kind, namespace), {"labelSelector": labels, "propagationPolicy": "Background"}
        )

    def authorization(self) -> str | None:
        """The header's present value. A token that has expired is renewed."""
        header: str | None = self.settings.auth_settings().get("BearerToken", {}).get("value")
        return header

    def execute(self, pod: Entity, container: str, command: list[str], *, stdin: bool = False) -> Any:
        """The client's connection to a new process in a container. `execution` wraps it."""
        from kubernetes.stream import ws_client

        self._check_write("POST", f"{_path(pod)}/exec")
        query = {"container": container, "command": command, "stdin": stdin, "stdout": True, "stderr": True}
        url = ws_client.get_websocket_url(f"{self.settings.host}{_path(pod)}/exec", query.items())
        headers = {"authorization": header} if (header := self.authorization()) else {}
        return ws_client.WSClient(self.settings, url, headers, capture_all=False, binary=True)


def quantity(stated: object) -> Decimal:
    """Of `500m`, `2Gi` or a number. Raises ValueError."""
    from kubernetes.utils.quantity import parse_quantity

    return Decimal(parse_quantity(str(stated)))


def contexts() -> list[str]:
    """The names of the user's contexts."""
    from kubernetes import config

    try:
        merged = config.kube_config.KubeConfigMerger(_files(None)).config
    except (config.ConfigException, yaml.YAMLError) as error:
        raise BadInput(f"cannot use {_files(None)}: {error}") from error
    return [entry["name"] for entry in merged.safe_get("contexts") or []] if merged else []


def _files(kubeconfig: Path | None) -> str:
    return str(kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config")


def service_path(namespace: str, service: str, path: str) -> str:
    """The way to a Service's port named `http` through the API, which needs no route to the pods."""
    return f"{path_of('Service', namespace, service)}:http/proxy{path}"


def _path(entity: Entity) -> str:
    return path_of(entity.kind, entity.namespace, entity.name)


def _require_plain_path(method: str, path: str, _body: object) -> None:
    if _MISLEADING.search(path):
        raise OutOfScope(f"{method} {path} was not sent: it holds a name that no Kubernetes object has")


def _writing(manager: str) -> dict[str, str]:
    return {"fieldManager": manager, "fieldValidation": "Strict"}
