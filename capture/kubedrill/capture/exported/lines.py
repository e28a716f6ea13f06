"""One line of a team's log: its time, who wrote it, and its fields."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import IO, NamedTuple

from kubedrill.capture.exported.times import ISO
from kubedrill.formats.documents import Json
from kubedrill.formats.notes import Notes

_LONGEST_LINE = 1 << 20
_ORIGIN = ("service", "pod", "container", "namespace")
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


def lines_of(stream: IO[str], source: object, notes: Notes) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    number = 0
    while text := stream.readline(_LONGEST_LINE):
        number += 1
        if len(text) == _LONGEST_LINE and not text.endswith("\n"):
            # Not cut short, since half of a credential would not be recognised.
            notes.add("log lines left out as over a million characters", f"{source}, line {number}")
            while text and not text.endswith("\n"):
                text = stream.readline(_LONGEST_LINE)
        elif text := text.rstrip():
            yield number, text


def parse_line(text: str) -> Line:
    time, origin, text = None, {}, _COLOUR.sub("", text)
    if prefix := _PREFIX.match(text):
        origin, text = {"pod": prefix[1], "container": prefix[2]}, text[prefix.end() :]
    if leading := _LEADING.match(text):
        time, text = leading[1], text[leading.end() :]
    line = parse_stamped(text, time)
    return line._replace(origin=origin | line.origin) if origin else line


def parse_stamped(text: str, time: str | None) -> Line:
    """What a program wrote, with the time that a collector gave it, if any."""
    text = _COLOUR.sub("", text) if "\x1b" in text else text
    if not (record := _record(text)):
        return Line(time or _time_within(text), {"message": text}, {})
    fields, origin = _flat(record), dict[str, str]()
    if "\\u" in text:  # JSON can spell half a character, which no file can hold.
        fields = {_whole(name): _whole(value) for name, value in fields.items()}
    for meaning, name in _meanings(tuple(fields)):
        if meaning == "time":  # Beside a collector's time, the record's own is one more attribute.
            time = time or fields.pop(name)
        else:
            (origin if meaning in _ORIGIN else fields)[meaning] = fields.pop(name)
    fields["message"] = fields.get("message", text).rstrip("\r\n")
    return Line(time or "", fields, origin)


@lru_cache(maxsize=1024)
def _meanings(names: tuple[str, ...]) -> list[tuple[str, str]]:
    spelled = {name.lower(): name for name in names}
    found = {meaning: [spelled[one] for one in known if one in spelled] for meaning, known in _NAMES.items()}
    return [(meaning, spellings[0]) for meaning, spellings in found.items() if spellings]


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


def _flat(record: Json, prefix: str = "") -> dict[str, str]:
    fields = {}
    for name, value in record.items():
        if isinstance(value, str):
            fields[prefix + name] = value
        elif isinstance(value, dict):
            fields |= _flat(value, f"{prefix}{name}.")
        elif value is not None:
            fields[prefix + name] = str(value) if type(value) in (int, float) else json.dumps(value)
    return fields


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode()
