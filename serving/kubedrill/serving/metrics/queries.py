"""Prometheus's query API. A question about a time after the capture is moved back to end on the capture."""

import math
import re
import time
from urllib.parse import parse_qsl

from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.snapshot import NANO
from kubedrill.serving.clock import ShiftedClock, nanoseconds
from kubedrill.serving.loopback import HttpReply, HttpRequest
from kubedrill.serving.metrics.alerts import AlertHistory
from kubedrill.serving.metrics.prometheus import PrometheusProcess

_PASSED_ON = re.compile(
    r"/-/(healthy|ready)|/api/v1/(query|query_range|series|labels|label/\w+/values|status/buildinfo)"
)
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "y": 31536000}


class QueryApi:
    def __init__(
        self, database: PrometheusProcess, alerts: AlertHistory, types: dict[str, str], clock: ShiftedClock
    ) -> None:
        self._database, self._alerts, self._types, self._capture = database, alerts, types, clock.capture

    def answer(self, request: HttpRequest) -> HttpReply:
        path = request.path
        fields = [*parse_qsl(request.body.decode(errors="replace")), *filter(all, request.fields)]
        if (data := self._own(path, dict(fields))) is not None:
            return HttpReply.of({"status": "success", "data": data})
        if not _PASSED_ON.fullmatch(path):
            return _failure(403, "only the endpoints of /api/v1 that read series are open")
        moved = self._moved(path, dict(reversed(fields)))
        try:
            reply = self._database.ask(
                path, [*(pair for pair in fields if pair[0] not in moved), *moved.items()]
            )
        except KubedrillError as error:
            return _failure(502, str(error))
        return HttpReply(reply.data, reply.status, reply.headers.get("Content-Type", "text/plain"))

    def _own(self, path: str, asked: dict[str, str]) -> object:
        """Prometheus knows these only of what it scraped and evaluated itself."""
        if path == "/api/v1/alerts":
            return {"alerts": self._alerts.present}
        if path == "/api/v1/rules":
            kind = asked.get("type", "").lower()  # `alert` or `record`.
            groups = [
                group | {"rules": [rule for rule in group["rules"] if rule["type"].startswith(kind)]}
                for group in self._alerts.groups()
            ]
            return {"groups": groups}
        if path == "/api/v1/metadata":
            names = [name for name in sorted(self._types) if asked.get("metric", name) == name]
            limit = int(asked["limit"]) if asked.get("limit", "").isdecimal() else None
            return {name: [{"type": self._types[name], "help": "", "unit": ""}] for name in names[:limit]}
        return None

    def _moved(self, path: str, asked: dict[str, str]) -> dict[str, str]:
        """The fields to replace. What is malformed is left for Prometheus to explain."""
        try:
            if path == "/api/v1/query":
                return {"time": f"{min(_seconds(asked.get('time')), self._capture):.3f}"}
            if "start" not in asked or (path == "/api/v1/query_range" and "end" not in asked):
                return {}
            start, end = _seconds(asked["start"]), _seconds(asked.get("end"))
            if end <= self._capture or end < start:
                return {}
            # A range that holds the capture keeps its length too: "the last 5 minutes" must not dwindle.
            length = round((end - start) * 1000)
            if path == "/api/v1/query_range":
                length -= length % round(_duration(asked["step"]) * 1000)  # Its last step is on the capture.
            return {"start": f"{self._capture - length / 1000:.3f}", "end": f"{self._capture:.3f}"}
        except (ValueError, KeyError, ArithmeticError):
            return {}


def _seconds(text: str | None) -> float:
    if text is None:
        return time.time()
    seconds = nanoseconds(text) / NANO if ":" in text else float(text)
    if not math.isfinite(seconds):
        raise ValueError(text)
    return seconds


def _duration(text: str) -> float:
    parts = re.findall(r"(\d+)(ms|[smhdwy])", text)
    return sum(int(number) * _UNITS[unit] for number, unit in parts) if parts else float(text)


def _failure(status: int, message: str) -> HttpReply:
    return HttpReply.of({"status": "error", "error": message}, status)
