"""The one adapter over the Kubernetes client. Objects are plain JSON, which is several times faster."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import urllib3

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS, Entity
from kubedrill.formats.errors import KubedrillError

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

type Query = Mapping[str, str]


class ApiError(KubedrillError):
    """The API refused a request, or did not answer it (status 0)."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def path_of(kind: str, namespace: str | None = None, name: str | None = None) -> str:
    known = KINDS[kind]
    root = "/api/v1" if known.api_version == "v1" else f"/apis/{known.api_version}"
    scope = f"/namespaces/{namespace}" if namespace and known.namespaced else ""
    return f"{root}{scope}/{known.plural}" + (f"/{name}" if name else "")


class Kube:
    def __init__(self, kubeconfig: Path) -> None:
        from kubernetes import client, config  # Takes most of a second, which many commands need not pay.

        self.kubeconfig = kubeconfig
        self.settings: Any = client.Configuration()
        config.load_kube_config(str(kubeconfig), client_configuration=self.settings, persist_config=False)
        self.settings.connection_pool_maxsize = 256
        self.settings.retries = _WHEN_BUSY
        self.settings.proxy = None
        self._client = client.ApiClient(self.settings)
        self._tls_error: type[Exception] = client.ApiException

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
                *request, _request_timeout=timeout
            ).response
        except (urllib3.exceptions.HTTPError, self._tls_error) as error:
            raise ApiError(0, f"the cluster's API did not answer {method} {path}: {error}") from error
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

    def items(self, kind: str, namespace: str | None = None) -> list[Json]:
        return list(self.listing(kind, namespace)["items"])

    def create(self, manifest: Json, manager: str = MANAGER) -> Json:
        path = path_of(manifest["kind"], manifest["metadata"].get("namespace"))
        return self.call("POST", path, _writing(manager), manifest)

    def apply(self, manifest: Json) -> Json:
        query = _writing(MANAGER) | {"force": "true"}
        path = _path(Entity.of(manifest))
        return self.call("PATCH", path, query, manifest, content_type="application/apply-patch+yaml")

    def patch(
        self, entity: Entity, patch: Json | list[Json], manager: str = MANAGER, subresource: str = ""
    ) -> Json:
        """A list is a JSON patch, and a mapping a merge patch."""
        content_type = f"application/{'json' if isinstance(patch, list) else 'merge'}-patch+json"
        path = f"{_path(entity)}/{subresource}".rstrip("/")
        return self.call("PATCH", path, _writing(manager), patch, content_type=content_type)

    def delete(self, entity: Entity) -> None:
        try:
            self.read("DELETE", _path(entity), {"propagationPolicy": "Background"})
        except ApiError as error:
            if error.status != 404:
                raise


def service_path(namespace: str, service: str, path: str) -> str:
    """The way to a Service's port named `http` through the API, which needs no route to the pods."""
    return f"{path_of('Service', namespace, service)}:http/proxy{path}"


def _path(entity: Entity) -> str:
    return path_of(entity.kind, entity.namespace, entity.name)


def _writing(manager: str) -> dict[str, str]:
    return {"fieldManager": manager, "fieldValidation": "Strict"}
