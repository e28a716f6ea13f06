"""Rows of logs. A JSON line gives its level and trace to their columns; any other line is kept whole."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from kubedrill.capture.recorder import Container
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import NANO, Row, log_row

_STAMPED = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\.(\d{9})(Z|[+-]\d\d:\d\d) (.*)", re.DOTALL)
_SEVERITIES = {
    name: number
    for number, names in {
        1: "TRACE VERBOSE",
        5: "DEBUG",
        9: "INFO INFORMATION NOTICE",
        13: "WARN WARNING",
        17: "ERR ERROR SEVERE",
        21: "ALERT CRIT CRITICAL EMERG EMERGENCY FATAL PANIC",
    }.items()
    for name in names.split()
}


def log_rows(logs: dict[Container, set[bytes]], namespace: str, start: int, end: int) -> list[Row]:
    rows = [
        line_row(at, container, namespace, _fields(text))
        for container, lines in logs.items()
        for at, text in printed_lines(lines)
        if start <= at <= end
    ]
    return sorted(rows, key=lambda row: str(row["Timestamp"]))


def line_row(at: int, container: Container, namespace: str, fields: dict[str, str]) -> Row:
    """`fields` has a `message`. Those that have no column become attributes."""
    level = fields.pop("level", "").strip()
    return log_row(
        at,
        fields.pop("message").replace("\r\n", "\n").replace("\r", "\n"),  # A bare one would end the row.
        TraceId=fields.pop("trace_id", ""),
        SpanId=fields.pop("span_id", ""),
        SeverityText=level,
        SeverityNumber=_SEVERITIES.get(level.upper(), 0),
        ServiceName=container.service,
        ResourceAttributes=_resource(container, namespace),
        LogAttributes=fields,
    )


@lru_cache(maxsize=4096)
def _resource(container: Container, namespace: str) -> dict[str, str]:
    resource = {
        "service.name": container.service,
        "k8s.namespace.name": namespace,
        "k8s.pod.name": container.pod,
        "k8s.container.name": container.name,
    }
    return {name: value for name, value in resource.items() if value}


def printed_lines(lines: set[bytes]) -> Iterator[tuple[int, str]]:
    for line in lines:
        # Without a time, it is the kubelet saying that it has no log, and not the container's.
        if stamped := _STAMPED.fullmatch(line.decode(errors="replace")):
            second, fraction, zone, text = stamped.groups()
            yield int(datetime.fromisoformat(second + zone).timestamp()) * NANO + int(fraction), text


def _fields(text: str) -> Json:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if isinstance(fields, dict) and "message" in fields:
        return {key: str(value).encode(errors="replace").decode() for key, value in fields.items()}
    return {"message": text}
