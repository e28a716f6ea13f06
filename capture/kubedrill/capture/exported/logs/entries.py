"""What a reader finds in a file, and how the pieces of a long line are put together again."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kubedrill.capture.exported.lines import LONGEST_LINE, TOO_LONG, encodable, flat, take_time
from kubedrill.capture.exported.origins import Origin, origin_on_node, take_origin
from kubedrill.capture.exported.times import Clock
from kubedrill.formats.documents import Json
from kubedrill.formats.notes import Notes

_CRI = re.compile(r"(\d{4}-\S+) (stdout|stderr) ([FP])(?: |$)")
_FILE_LABELS = ("filename", "file", "log.file.path")
_NO_LEVEL = ("unknown", "default")
_UTC = Clock.of("UTC")


class LogEntry(NamedTuple):
    """What a program wrote, with all that a collector added. `record` is the text, if already parsed."""

    text: str
    time: str | None = None
    origin: Origin = {}
    attributes: dict[str, str] = {}
    partial: bool = False
    record: Json | None = None
    number: int = 0  # Of its line, in a file of lines.


def collected(body: object, time: object, labels: Json) -> LogEntry:
    """`labels` are the collector's, by whatever names it has for them."""
    attributes = encodable(flat(labels))
    origin = take_origin(attributes, {})
    for name in _FILE_LABELS:
        if name in attributes and not {"namespace", "pod", "container"} <= origin.keys():
            origin = origin_on_node(attributes[name]) | origin
    stamp = take_time(attributes, str(time) if time else None)
    if attributes.get("level", "").lower() in _NO_LEVEL:
        del attributes["level"]
    partial = "P" in (attributes.pop("logtag", ""), attributes.pop("_p", ""))
    text = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    return LogEntry(text.encode(errors="replace").decode(), stamp, origin, attributes, partial)


def oldest_first(entries: list[LogEntry]) -> list[LogEntry]:
    """Log stores list the newest first, which would turn a stack trace with one time upside down."""
    try:
        first, last = (_UTC.read(entries[index].time, "") for index in (0, -1))
    except (IndexError, ValueError):
        return entries
    return entries[::-1] if first > last else entries


def joined(entries: Iterable[LogEntry], source: object, notes: Notes) -> Iterator[LogEntry]:
    """A container runtime cuts a long line into pieces, and may cut a credential in two."""
    begun: dict[object, str | None] = {}  # None once it is too long.
    for entry in entries:
        if not ((cri := _CRI.match(entry.text)) or entry.partial or begun):
            yield entry
            continue
        stream = entry.attributes.get("stream")
        if cri:
            stream = cri[2]
            entry = entry._replace(text=entry.text[cri.end() :], time=cri[1], partial=cri[3] == "P")
        key = (entry.origin.get("namespace"), entry.origin.get("pod"), entry.origin.get("container"), stream)
        if entry.partial or key in begun:
            text = begun.pop(key, "")
            text = text + entry.text if text is not None and len(text) < LONGEST_LINE else None
            if entry.partial:
                begun[key] = text
            elif text is None:
                notes.add(TOO_LONG, source)
            else:
                yield entry._replace(text=text, record=None)
        else:
            yield entry
    if begun:
        notes.add("log lines left out as lacking their last piece", source, count=len(begun))
