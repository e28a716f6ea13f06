"""The forms of a log file. Its first lines say which it has."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kubedrill.capture.exported import unread
from kubedrill.capture.exported.files import json_documents, opened
from kubedrill.capture.exported.lines import lines_of, record_in, uncoloured
from kubedrill.capture.exported.logs.entries import LogEntry, collected, oldest_first
from kubedrill.capture.exported.logs.records import entries_in
from kubedrill.capture.exported.origins import NAME, Origin
from kubedrill.capture.exported.times import ISO
from kubedrill.formats.documents import Json
from kubedrill.formats.notes import Notes

DUMP_START = re.compile(
    r"==== START logs for container (?P<container>\S+) of pod (?P<namespace>[^\s/]+)/(?P<pod>\S+) ===="
)
DUMP_END = re.compile(r"==== END logs for container \S+ of pod \S+ ====\s*$")

_HEAD_CHARACTERS, _HEAD_LINES = 64 << 10, 50
_KUBECTL_PREFIX = re.compile(r"\[pod/(?P<pod>[^/\s]+)/(?P<container>[^\]\s]+)\] ")
_DOCUMENT = re.compile(
    r'\[\s*(?:[{\[]|\]\s*$)|\{\s*\n|\{\s*"(?:resource(?:Logs|Spans|Metrics)|batches|took|_index|events|results'
    r'|apiVersion)"|\{\s*"status":\s*"success",\s*"data"|\{\s*"data":\s*\[\s*\{\s*"traceID"'
)
_STERN_NOTICE = re.compile(rf"[+-] (?:{NAME} ){{1,2}}\u203a {NAME}\s*$")
_STERN_PREFIXES = (
    rf"(?P<namespace>(?=[a-z]){NAME}) (?P<pod>{NAME}) (?P<container>{NAME})(?: |$)",
    rf"(?P<pod>(?=[a-z]){NAME}) (?P<container>{NAME})(?: |$)",
)
_STERN_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}")
_POD_SUFFIX = re.compile(r"-(?:[b-df-hj-np-tv-xz24-9]{5}|[a-z\d]{8,10}-[a-z\d]{5}|\d{1,3})$")
_COMMON_LABELS = "Common labels: "
_LABEL = r'([\w.]+)="((?:[^"\\]|\\.)*)"'
_LOGCLI = re.compile(rf"(?P<time>{ISO}) (?P<labels>\{{(?:{_LABEL}(?:, )?)*\}}) *")
_GRAFANA = re.compile(rf"(?P<time>\d{{13,19}}(?=\t)|{ISO})\t(?:\d{{4}}-\S+Z\t)?")
_GRAFANA_HEADER = re.compile(r'Common labels: \{"|(?:Line limit|Total bytes processed|): "')
_TABLE_HEADER = re.compile(r'"?[\w@./ -]+"?(?:[,;\t]"?[\w@./ -]+"?)+\s*')
_TIME_COLUMN = re.compile(r'(?:^|[,;\t])"?@?(?:time|timestamp|date)"?\s*(?:[,;\t]|$)', re.IGNORECASE)


class _Format(NamedTuple):
    recognises: Callable[[list[str]], object]
    read: Callable[[Path, Notes], Iterable[LogEntry]]


def entries_of(path: Path, notes: Notes) -> Iterable[LogEntry]:
    head = _head(path)
    return (
        next(one for one in FORMATS.values() if head and one.recognises(head)).read(path, notes)
        if head
        else ()
    )


def container_output(path: Path, notes: Notes) -> Iterator[LogEntry]:
    """Lines of text or of JSON: as a program, `kubectl logs`, a container runtime or a collector has them."""
    for number, text in _lines(path, notes):
        if prefix := _KUBECTL_PREFIX.match(text):
            yield LogEntry(text[prefix.end() :], origin=prefix.groupdict(), number=number)
        elif (record := record_in(text)) and (entries := entries_in(record, notes)) is not None:
            yield from (entry._replace(number=number) for entry in entries)
        else:
            yield LogEntry(text, record=record, number=number)


def _cluster_info(path: Path, notes: Notes) -> Iterator[LogEntry]:
    origin: Origin | None = None
    for number, text in _lines(path, notes):
        if origin is None:
            origin = start.groupdict() if (start := DUMP_START.match(text)) else None
            continue
        end = DUMP_END.search(text)  # It follows at once on a last line that has no line break.
        yield LogEntry(text[: end.start()] if end else text, origin=origin, number=number)
        origin = None if end else origin


def _documents(path: Path, notes: Notes) -> Iterator[LogEntry]:
    for document in json_documents(path):
        records = document if isinstance(document, list) else [document]
        yield from oldest_first([entry for record in records for entry in _of_record(record, notes)])


def _of_record(record: Json, notes: Notes) -> list[LogEntry]:
    if isinstance(record, dict) and (entries := entries_in(record, notes)) is not None:
        return entries
    if not isinstance(record, dict) or unread.named(record):
        raise unread.refusal(record, "lines of text, or JSON with an object for each line")
    return [LogEntry(json.dumps(record), record=record)]


def _stern_prefix(head: list[str]) -> re.Pattern[str] | None:
    """With several namespaces, stern prints three names. Its time, or else the pod's name, shows where."""
    lines = [text for text in head if not _STERN_NOTICE.match(text)]
    tests: list[Callable[[re.Match[str]], object]] = [
        lambda found: _STERN_TIME.match(found.string, found.end()),
        lambda found: _POD_SUFFIX.search(found["pod"]),
    ]
    for test in tests:
        for prefix in map(re.compile, _STERN_PREFIXES):
            matches = list(filter(None, map(prefix.match, lines)))
            if len(matches) > len(lines) / 2 and sum(bool(test(one)) for one in matches) > len(matches) / 2:
                return prefix
    return None


def _stern(path: Path, notes: Notes) -> Iterator[LogEntry]:
    prefix = _stern_prefix(_head(path))
    for number, text in _lines(path, notes):
        if prefix and (found := prefix.match(text)):
            yield LogEntry(text[found.end() :], origin=found.groupdict(), number=number)
        elif not _STERN_NOTICE.match(text):
            notes.add("lines of stern left out as naming no pod", f"{path}, line {number}")


def _logcli(path: Path, notes: Notes) -> list[LogEntry]:
    common = dict(re.findall(_LABEL, _common_labels(path)))
    return oldest_first(
        [
            collected(text, start["time"], common | dict(re.findall(_LABEL, start["labels"])))
            for start, text in _blocks(path, _LOGCLI, notes)
        ]
    )


def _is_logcli_json(head: list[str]) -> bool:
    return (record_in(head[0]) or {}).keys() == {"labels", "line", "timestamp"}


def _grafana_text(path: Path, notes: Notes) -> list[LogEntry]:
    common = json.loads(_common_labels(path) or "{}")
    if "namespace" not in collected("", None, common).origin:
        raise ValueError(
            "it is Grafana's download as text, which does not say of which namespace each line is. "
            "Download it as JSON."
        )
    return oldest_first(
        [collected(text, start["time"], common) for start, text in _blocks(path, _GRAFANA, notes)]
    )


def _table(_path: Path, _notes: Notes) -> list[LogEntry]:
    raise ValueError(
        "it is a CSV table. Download the logs as JSON, which Grafana and Cloud Logging both offer."
    )


def _common_labels(path: Path) -> str:
    return next((text.partition(_COMMON_LABELS)[2] for text in _head(path)[:6] if _COMMON_LABELS in text), "")


def _blocks(path: Path, opening: re.Pattern[str], notes: Notes) -> list[tuple[re.Match[str], str]]:
    """An entry of a log store may have several lines, and only the first has an opening."""
    blocks: list[tuple[re.Match[str], list[str]]] = []
    for _, text in _lines(path, notes):
        if start := opening.match(text):
            blocks.append((start, [text[start.end() :]]))
        elif blocks and _COMMON_LABELS not in text and "/loki/api/" not in text:
            blocks[-1][1].append(text)
    return [(start, "\n".join(texts)) for start, texts in blocks]


def _head(path: Path) -> list[str]:
    with opened(path, errors="replace") as stream:
        lines = uncoloured(stream.read(_HEAD_CHARACTERS)).split("\n")
    return [text for text in lines if text.strip()][:_HEAD_LINES]


def _lines(path: Path, notes: Notes) -> Iterator[tuple[int, str]]:
    with opened(path, errors="replace") as stream:
        yield from ((number, uncoloured(text)) for number, text in lines_of(stream, path, notes))


FORMATS = {
    "kubectl cluster-info dump": _Format(lambda head: DUMP_START.match(head[0]), _cluster_info),
    "JSON documents": _Format(lambda head: _DOCUMENT.match("\n".join(head).lstrip()), _documents),
    "Grafana, as text": _Format(lambda head: any(map(_GRAFANA_HEADER.match, head[:3])), _grafana_text),
    "logcli": _Format(lambda head: any(map(_LOGCLI.match, head[:6])), _logcli),
    "logcli, as JSON": _Format(_is_logcli_json, lambda *given: oldest_first(list(container_output(*given)))),
    "stern": _Format(_stern_prefix, _stern),
    "CSV": _Format(lambda head: _TIME_COLUMN.search(head[0]) and _TABLE_HEADER.fullmatch(head[0]), _table),
    "any other": _Format(bool, container_output),
}
