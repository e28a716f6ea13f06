"""One line of an exported log: its time, who wrote it, and its fields."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from kubedrill.formats.documents import Json
from kubedrill.operator.capture.exported.times import ISO

_PREFIX = re.compile(r"\[pod/([^/\s]+)/([^\]\s]+)\] ")  # Of `kubectl logs --prefix`.
_LEADING = re.compile(rf"\[?({ISO})\]?(?: (?:stdout|stderr) [FP])?(?:\s|$)")
_WITHIN = re.compile(rf"""(?:\[?[A-Z]{{4,8}}\]?:? +\[?|(?:\S+ )*?(?:ts|time|timestamp)="?|\[?)({ISO})""")
_ACCESS = re.compile(r"\S+ \S+ \S+ \[(\d\d/\w{3}/\d{4}(?::\d\d){3} [+-]\d{4})\]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # It would part a credential from its name, and hide a time.
_CLOCK = re.compile(r"\d:\d\d:\d\d")
# As Fluent Bit, Elastic, Loki, Docker and the common logging libraries call them.
_NAMES = {
    "time": ("timestamp", "@timestamp", "time", "ts", "asctime", "date", "@t"),
    "message": ("message", "msg", "log", "line", "body"),
    "level": ("level", "severity", "levelname", "log.level", "severity_text"),
    "trace_id": ("trace_id", "traceid", "trace.id"),
    "span_id": ("span_id", "spanid", "span.id"),
    "service": ("service", "service.name", "service_name", "app", "labels.app", "kubernetes.labels.app"),
    **{
        part: (
            f"kubernetes.{part}_name",
            f"kubernetes.{part}.name",
            f"kubernetes.{part}",
            f"k8s.{part}.name",
            f"labels.{part}",
        )
        for part in ("pod", "container", "namespace")
    },
}


class Line(NamedTuple):
    """`time` is as it was spelled. It is None if there is none, and empty if its form is unknown."""

    time: str | None
    fields: dict[str, str]
    origin: dict[str, str]


def parse_line(text: str) -> Line:
    time, origin, text = None, {}, _COLOUR.sub("", text)
    if prefix := _PREFIX.match(text):
        origin, text = {"pod": prefix[1], "container": prefix[2]}, text[prefix.end() :]
    if leading := _LEADING.match(text):
        time, text = leading[1], text[leading.end() :]
    if record := _record(text):
        fields = dict(_flat(record))
        spelled = {name.lower(): name for name in fields}
        known = {}
        for meaning, names in _NAMES.items():
            if name := next((spelled[name] for name in names if name in spelled), None):
                # Beside a collector's time, the record's own is one more attribute.
                known[meaning] = time if meaning == "time" and time else fields.pop(name)
        time = known.pop("time", time or "")
        origin |= {
            part: known.pop(part) for part in ("service", "pod", "container", "namespace") if part in known
        }
        message = known.pop("message", text).rstrip("\r\n")
        return Line(time, fields | known | {"message": message}, origin)
    return Line(time or _time_within(text), {"message": text}, origin)


def _time_within(text: str) -> str | None:
    if within := _WITHIN.match(text):
        return within[1]
    if access := _ACCESS.match(text):
        return datetime.strptime(access[1], "%d/%b/%Y:%H:%M:%S %z").isoformat()
    is_a_record = text.startswith('{"') or (_CLOCK.search(text) and not text[0].isspace())
    return "" if is_a_record else None


def _record(text: str) -> Json | None:
    try:
        record: Json | None = json.loads(text) if text.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None
    return record


def _flat(record: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value)
            yield prefix + name, text.encode(errors="replace").decode()
