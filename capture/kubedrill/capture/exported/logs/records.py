"""Readers of the JSON that collectors and log stores write. Each gives None for a record of another's."""

from collections.abc import Callable
from typing import Any

from kubedrill.capture.exported.logs.entries import LogEntry, collected, oldest_first
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import service_of
from kubedrill.formats.notes import Notes

_DOCKER_PIECE = 16 << 10
_GKE_OF_PODS = ("k8s_container", "k8s_pod", "container")
_OTLP_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")  # Each has four numbers, from 1.

type Entries = list[LogEntry] | None


def entries_in(record: Json, notes: Notes) -> Entries:
    for read in () if _TELLING_FIELDS.isdisjoint(record) else RECORD_READERS.values():
        if (entries := read(record, notes)) is not None:
            return entries
    return None


def _otlp(record: Json, notes: Notes) -> Entries:
    if not {"resourceLogs", "resourceSpans", "resourceMetrics"} & record.keys():
        return None
    notes.add("batches of other OTLP signals, which --logs does not read", count="resourceLogs" not in record)
    return [
        _otlp_entry(one, _otlp_pairs(logs.get("resource", {}).get("attributes")))
        for logs in record.get("resourceLogs") or []
        for scoped in logs.get("scopeLogs") or logs.get("instrumentationLibraryLogs") or []
        for one in scoped.get("logRecords") or []
    ]


def _otlp_entry(one: Json, resource: Json) -> LogEntry:
    number = one.get("severityNumber") or 0
    if isinstance(number, str):
        level = number.removeprefix("SEVERITY_NUMBER_").rstrip("234").replace("UNSPECIFIED", "")
    else:
        level = _OTLP_LEVELS[(number - 1) // 4] if number else ""
    own = {
        "level": one.get("severityText") or level,
        "trace_id": one.get("traceId"),
        "span_id": one.get("spanId"),
    }
    time = int(one.get("timeUnixNano") or 0) or int(one.get("observedTimeUnixNano") or 0)
    labels = _otlp_pairs(one.get("attributes")) | resource | {name: own[name] for name in own if own[name]}
    return collected(_otlp_value(one.get("body") or {}), time, labels)


def _otlp_pairs(pairs: list[Json] | None) -> Json:
    return {pair["key"]: _otlp_value(pair.get("value") or {}) for pair in pairs or []}


def _otlp_value(value: Json) -> Any:
    if "kvlistValue" in value:
        return _otlp_pairs(value["kvlistValue"].get("values"))
    if "arrayValue" in value:
        return list(map(_otlp_value, value["arrayValue"].get("values") or []))
    return next(iter(value.values()), "")


def _loki(record: Json, _notes: Notes) -> Entries:
    data = record.get("data")
    if not (isinstance(data, dict) and data.get("resultType") == "streams"):
        return None
    found = []
    for stream in data["result"]:
        entries = [
            collected(line, time, {**_loki_metadata(*more), **stream["stream"]})
            for time, line, *more in stream["values"]
        ]
        found += oldest_first(entries)
    return found


def _loki_metadata(metadata: Json | None = None) -> Json:
    return {name: value for labels in (metadata or {}).values() for name, value in labels.items()}


def _loki_line(record: Json, _notes: Notes) -> Entries:
    if not {"line", "timestamp"} <= record.keys() <= {"line", "timestamp", "date", "fields", "labels"}:
        return None
    return [
        collected(record["line"], record["timestamp"], record.get("fields") or record.get("labels") or {})
    ]


def _gke(record: Json, notes: Notes) -> Entries:
    if not (isinstance(record.get("resource"), dict) and {"logName", "insertId"} & record.keys()):
        return None
    if (
        kind := record["resource"].get("type")
    ) not in _GKE_OF_PODS:  # A node's or an audit log spans them all.
        notes.add("entries of Cloud Logging left out as not from a pod", kind)
        return []
    labels = {name: record.get(name) for name in ("resource", "labels", "severity", "httpRequest", "spanId")}
    labels["trace_id"] = record.get("trace", "").rpartition("/")[2] or None
    return [
        collected(record.get("jsonPayload") or record.get("textPayload", ""), record["timestamp"], labels)
    ]


def _stern(record: Json, _notes: Notes) -> Entries:
    extended = {"pod", "container", "message"} == record.keys() - {"namespace"}
    if not (extended or {"podName", "containerName", "message"} <= record.keys()):
        return None
    entry = collected(record["message"], None, _without(record, "message", "labels", "annotations"))
    service = service_of({"labels": record.get("labels") or {}})
    return [entry._replace(origin=entry.origin | {"service": service}) if service else entry]


def _node_agent(record: Json, _notes: Notes) -> Entries:
    name = next((name for name in ("log", "message") if isinstance(record.get(name), str)), None)
    if not name or not {"kubernetes", "logtag", "_p"} & record.keys():
        return None
    return [collected(record[name], None, _without(record, name))]


def _docker(record: Json, _notes: Notes) -> Entries:
    if record.keys() - {"attrs"} != {"log", "stream", "time"} or not isinstance(record["log"], str):
        return None
    entry = collected(record["log"], record["time"], _without(record, "log", "time"))
    return [entry._replace(partial=entry.text[-1:] != "\n" and len(entry.text.encode()) >= _DOCKER_PIECE)]


def _without(record: Json, *names: str) -> Json:
    return {name: value for name, value in record.items() if name not in names}


# Each reader needs one of these. Most records are a program's own, and are spared the readers.
_TELLING_FIELDS = {
    *("resourceLogs", "resourceSpans", "resourceMetrics", "data", "line", "resource"),
    *("container", "containerName", "kubernetes", "logtag", "_p", "stream"),
}
RECORD_READERS: dict[str, Callable[[Json, Notes], Entries]] = {
    "OTLP": _otlp,
    "Loki's query API": _loki,
    "Grafana's download, and logcli": _loki_line,
    "GKE's Cloud Logging": _gke,
    "stern": _stern,
    "Vector, Fluent Bit, Fluentd and Filebeat": _node_agent,
    "Docker": _docker,
}
