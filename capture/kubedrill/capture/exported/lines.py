"""One line as a program wrote it: its time, its level and its fields."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import IO, NamedTuple

from kubedrill.capture.exported.origins import Origin, take_origin
from kubedrill.capture.exported.times import ISO
from kubedrill.formats.documents import Json
from kubedrill.formats.notes import Notes

LONGEST_LINE = 1 << 20
TOO_LONG = "log lines left out as over a million characters"

_WITHIN = re.compile(
    rf"""(?:\[?[A-Z]{{4,8}}\]?:? +\[?|[A-Z], \[|(?:\S+ )*?(?:t|ts|time|timestamp)="?|\[?)({ISO})"""
)
_ACCESS = re.compile(r"\S+ \S+ \S+ \[(\d\d/\w{3}/\d{4}(?::\d\d){3} [+-]\d{4})\]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # It would part a credential from its name, and hide a time.
_CLOCK = re.compile(r"\d:\d\d:\d\d")
_EPOCH = re.compile(r'": ?"?1\d{9}')
_LEVELS = "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL|PANIC"
_BEFORE_A_CLOCK = re.compile(
    rf"{_LEVELS}|level|time|ts|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)",
    re.IGNORECASE,
)
_LEVEL = re.compile(
    r"([IWEF])\d{4} \d\d:|(?:(?:[\d\[+-]\S*+|\w++=\S++|[A-Z]{3,4})\s++){0,5}?"
    rf'(?:\[?({_LEVELS})\b|\[({_LEVELS.lower()})\]|(?:level|lvl|severity)="?(\w+))'
)
# Those of klog, and of pino and Bunyan.
_SHORT_LEVELS = {"I": "INFO", "W": "WARN", "E": "ERROR", "F": "FATAL"} | {
    f"{number}0": name for number, name in enumerate(("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"), 1)
}
_LOGFMT_NAMESPACE = re.compile(r'(?:^| )(?:kubernetes|k8s)[._](?:pod_)?namespace(?:[._]name)?="?([a-z\d-]+)')
# As collectors and the common logging libraries call them, in any letter case.
_NAMES = {
    "time": ("timestamp", "@timestamp", "time", "ts", "asctime", "date", "@t", "timemillis", "t.$date"),
    "message": ("message", "msg", "log", "line", "body", "@m", "@message"),
    "level": (
        "levelname", "level_name", "level", "severity", "log.level", "severity_text", "severitytext", "lvl",
        "loglevel", "log_level", "@l", "@level", "detected_level",
    ),
    "trace_id": ("trace_id", "traceid", "trace.id"),
    "span_id": ("span_id", "spanid", "span.id"),
}  # fmt: skip


class Line(NamedTuple):
    """`time` is as it was spelled. It is None if there is none, and empty if its form is unknown."""

    time: str | None
    fields: dict[str, str]
    origin: Origin


def lines_of(stream: IO[str], source: object, notes: Notes) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers. Spaces at the end stay: a line may go on in the next."""
    number = 0
    while text := stream.readline(LONGEST_LINE):
        number += 1
        if len(text) == LONGEST_LINE and not text.endswith("\n"):
            # Not cut short, since half of a credential would not be recognised.
            notes.add(TOO_LONG, f"{source}, line {number}")
            while text and not text.endswith("\n"):
                text = stream.readline(LONGEST_LINE)
        elif not text.isspace():
            yield number, text.rstrip("\r\n")


def parse_stamped(text: str, time: str | None, origin: Origin, record: Json | None = None) -> Line:
    """`time` and `origin` are what a collector knows of the line. `record` is the text, if already parsed."""
    text = uncoloured(text).rstrip()
    if not (record := record or record_in(text)):
        if "namespace" not in origin and "namespace" in text and (named := _LOGFMT_NAMESPACE.search(text)):
            origin = origin | {"namespace": named[1]}
        fields = {"message": text}
        if level := _LEVEL.match(text):
            fields["level"] = _SHORT_LEVELS.get(word := level[level.lastindex or 0], word)
        return Line(time or _time_within(text), fields, origin)
    fields = flat(record)
    if "\\u" in text:
        fields = encodable(fields)
    origin, time = take_origin(fields, origin), take_time(fields, time)
    fields["message"] = fields.get("message", text).rstrip("\r\n")
    return Line(time or ("" if _CLOCK.search(text) or _EPOCH.search(text) else None), fields, origin)


def take_time(fields: dict[str, str], known: str | None) -> str | None:
    """Also renames the fields that have a column. Beside a known time, a field's is one more attribute."""
    for meaning, name in _meanings(tuple(fields)):
        if meaning == "time":
            known = known or fields.pop(name)
        else:
            value = fields.pop(name)
            fields[meaning] = _SHORT_LEVELS.get(value, value) if meaning == "level" else value
    return known


def uncoloured(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def record_in(text: str) -> Json | None:
    try:
        record: Json | None = json.loads(text) if text.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None
    return record


def flat(record: Json, prefix: str = "") -> dict[str, str]:
    fields = {}
    for name, value in record.items():
        if isinstance(value, str):
            fields[prefix + name] = value
        elif isinstance(value, dict):
            fields |= flat(value, f"{prefix}{name}.")
        elif value is not None:
            fields[prefix + name] = str(value) if type(value) in (int, float) else json.dumps(value)
    return fields


def encodable(fields: dict[str, str]) -> dict[str, str]:
    """JSON can spell half a character, which no file can hold."""
    return {
        name.encode(errors="replace").decode(): value.encode(errors="replace").decode()
        for name, value in fields.items()
    }


@lru_cache(maxsize=1024)
def _meanings(names: tuple[str, ...]) -> list[tuple[str, str]]:
    spelled = {name.lower(): name for name in names}
    found = {meaning: [spelled[one] for one in known if one in spelled] for meaning, known in _NAMES.items()}
    return [(meaning, spellings[0]) for meaning, spellings in found.items() if spellings]


def _time_within(text: str) -> str | None:
    if within := _WITHIN.match(text):
        return within[1]
    if access := _ACCESS.match(text):
        try:
            return datetime.strptime(access[1], "%d/%b/%Y:%H:%M:%S %z").isoformat()
        except ValueError:
            return ""
    # A line that opens with a clock time, as klog's and syslog's do, is no part of the one above it.
    if not text[:1].isspace() and (clock := _CLOCK.search(text, 0, 80)):
        words = re.findall(r"[A-Za-z]{2,}", text[: clock.start()])
        return "" if all(map(_BEFORE_A_CLOCK.fullmatch, words)) else None
    return None
