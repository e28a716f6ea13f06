"""Prometheus as a responder sees it: its query API, over the series of one namespace."""

import json
import re
from contextlib import AbstractContextManager, suppress
from functools import partial
from urllib.parse import parse_qsl, urlencode

from kubedrill.capture.cluster_record import SHARED_RULES
from kubedrill.cluster import monitoring
from kubedrill.cluster.kube import ApiError, Kube, service_path
from kubedrill.drills.interference import Interference
from kubedrill.drills.promql import confined
from kubedrill.formats.documents import Json
from kubedrill.serving.loopback import HttpReply, HttpRequest, listening

_READING = re.compile(
    r"/api/v1/(query|query_range|series|(?P<labels>labels|label/\w+/values)|"
    r"metadata|alerts|rules|status/buildinfo)",
    re.ASCII,
)
_STATES = ("inactive", "pending", "firing")


def opened(kube: Kube, namespace: str, interference: Interference) -> AbstractContextManager[int]:
    """Yields its port on the loopback."""
    return listening(partial(_answer, kube, namespace, interference))


def _answer(kube: Kube, namespace: str, interference: Interference, request: HttpRequest) -> HttpReply:
    if not (endpoint := _READING.fullmatch(request.path)):
        return _failure(403, "only the endpoints of /api/v1 that read series are open")
    if interference.hides_metrics and endpoint[1] not in ("alerts", "rules"):
        return _failure(503, "the store of series is unavailable. /api/v1/alerts still answers.")
    fields = [*filter(all, request.fields), *parse_qsl(request.body.decode(errors="replace"))]
    if endpoint["labels"] and "match[]" not in dict(fields):
        fields.append(("match[]", "{}"))
    try:
        reply = _ask(kube, namespace, request.path, fields)
        data = reply["data"]
        if endpoint[1] == "alerts":
            data["alerts"] = _own(data["alerts"], namespace)
        elif endpoint[1] == "rules":
            data["groups"] = _own_groups(data["groups"], namespace)
        elif endpoint[1] == "metadata":
            names = _ask(kube, namespace, "/api/v1/label/__name__/values", [("match[]", "{}")])["data"] or []
            families = {*names, *(name.rpartition("_")[0] for name in names)}  # As of a histogram's buckets.
            reply["data"] = {name: about for name, about in data.items() if name in families}
    except ApiError as error:
        return _failure(error.status or 502, _explained(error))
    return HttpReply.of(reply)


def _ask(kube: Kube, namespace: str, path: str, fields: list[tuple[str, str]]) -> Json:
    fields = [
        (name, confined(value, namespace) if name in ("query", "match[]") else value)
        for name, value in fields
    ]
    return kube.call("GET", f"{service_path(monitoring.NAMESPACE, 'prometheus', path)}?{urlencode(fields)}")


def _own(alerts: list[Json], namespace: str) -> list[Json]:
    return [alert for alert in alerts if alert["labels"].get("namespace", namespace) == namespace]


def _own_groups(groups: list[Json], namespace: str) -> list[Json]:
    """A shared rule's state is that of its worst alert, which may be another drill's."""
    groups = [group for group in groups if group["name"] in (*SHARED_RULES, namespace)]
    for rule in (rule for group in groups for rule in group["rules"] if "alerts" in rule):
        rule["alerts"] = _own(rule["alerts"], namespace)
        states = (alert["state"] for alert in rule["alerts"])
        rule["state"] = max(states, key=_STATES.index, default=_STATES[0])
    return groups


def _explained(error: ApiError) -> str:
    with suppress(ValueError, KeyError):
        return str(json.loads(str(error).partition(" was refused: ")[2])["error"])
    return "Prometheus did not answer"


def _failure(status: int, message: str) -> HttpReply:
    return HttpReply.of({"status": "error", "error": message}, status)
