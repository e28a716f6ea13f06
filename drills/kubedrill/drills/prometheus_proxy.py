"""Prometheus as a responder sees it: its query API, with the series of other namespaces left out."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode

from kubedrill.capture.cluster_record import SHARED_RULES
from kubedrill.cluster import monitoring
from kubedrill.cluster.kube import ApiError, Kube, service_path

_READING = re.compile(
    r"/api/v1/(query|query_range|series|labels|label/(?P<label>\w+)/values|"
    r"metadata|alerts|rules|status/buildinfo)"
)
_LONGEST_BODY = 1 << 16


@contextmanager
def opened(kube: Kube, namespace: str) -> Iterator[int]:
    """Yields its port on the loopback."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path, _, query = self.path.partition("?")
            length = self.headers.get("Content-Length", "")
            form = self.rfile.read(min(int(length), _LONGEST_BODY)) if length.isdecimal() else b""
            fields = [*parse_qsl(query), *parse_qsl(form.decode(errors="replace"))]
            status, reply = _ask(kube, namespace, path, fields)
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _ask(kube: Kube, namespace: str, path: str, fields: list[tuple[str, str]]) -> tuple[int, Any]:
    if not (endpoint := _READING.fullmatch(path)):
        return 403, {"status": "error", "error": "only the endpoints of /api/v1 that read series are open"}
    if label := endpoint["label"]:  # Bare values do not say whose they are, and series do.
        path = "/api/v1/series"
        fields += [] if "match[]" in dict(fields) else [("match[]", f'{{namespace="{namespace}"}}')]
    try:
        reply = kube.call(
            "GET", f"{service_path(monitoring.NAMESPACE, 'prometheus', path)}?{urlencode(fields)}"
        )
    except ApiError as error:
        return error.status or 502, {"status": "error", "error": _explained(error)}
    reply = _within(reply, namespace)
    if label:
        reply["data"] = sorted({series[label] for series in reply["data"] if label in series})
    elif path.endswith("/rules"):
        groups = reply["data"]["groups"]
        reply["data"]["groups"] = [group for group in groups if group["name"] in (SHARED_RULES, namespace)]
    return 200, reply


def _explained(error: ApiError) -> str:
    with suppress(ValueError, KeyError):
        return str(json.loads(str(error).partition(" was refused: ")[2])["error"])
    return "Prometheus did not answer"


def _within(value: Any, namespace: str) -> Any:
    if isinstance(value, dict):
        return {key: _within(inner, namespace) for key, inner in value.items()}
    if not isinstance(value, list):
        return value
    return [
        _within(item, namespace)
        for item in value
        if not isinstance(item, dict)
        or (item.get("metric") or item.get("labels") or item).get("namespace", namespace) == namespace
    ]
