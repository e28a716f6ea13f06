"""Spans, from the JSON of OTLP, Tempo and Jaeger."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from kubedrill.capture.exported import jaeger, unread
from kubedrill.capture.exported.files import json_documents, read_each
from kubedrill.capture.exported.origins import namespace_of
from kubedrill.capture.own import Scope
from kubedrill.capture.traces import span_rows
from kubedrill.formats.documents import Json

_ID_LENGTHS = {"traceId": 32, "spanId": 16, "parentSpanId": 16}
_HEX = re.compile(r"[\da-fA-F]+")
_READABLE = "the JSON of OTLP, of Tempo's /api/traces/ID or of Jaeger's /api/traces"
_OTHER_SIGNALS = {"resourceLogs", "resourceMetrics"}

# By the field that tells a form, what gives OTLP's list of `resourceSpans`.
_READERS: dict[str, Callable[[Json], list[Json]]] = {
    "resourceSpans": lambda otlp: otlp["resourceSpans"],
    "batches": lambda tempo: tempo["batches"],
    "processes": jaeger.resource_spans,
}
# Tempo's second API, Jaeger's third, and Jaeger's first put this around it.
_WRAPPERS = ("trace", "result", "data")


def read_spans(paths: Iterable[Path], scope: Scope) -> list[Json]:
    rows = read_each(paths, lambda path: list(_rows(path, scope)), "traces", scope.notes)
    # Two searches may both find a trace.
    once = {(row["TraceId"], row["SpanId"], row["Timestamp"], row["SpanKind"]): row for row in rows}
    return sorted(once.values(), key=lambda row: row["Timestamp"])


def _rows(path: Path, scope: Scope) -> Iterator[Json]:
    others, any_traces = [], False
    for document in (one for whole in json_documents(path) for one in _unwrapped(whole)):
        if form := next((name for name in _READERS if name in document), None):
            any_traces = True
            yield from _of_resources(_READERS[form](document) or [], scope)
        elif _OTHER_SIGNALS & document.keys():
            others.append(dict.fromkeys(document))
        else:
            raise unread.refusal(document, _READABLE)
    if others and not any_traces:
        raise unread.refusal(others[0], _READABLE)
    scope.notes.add("batches of other OTLP signals, which --traces does not read", count=len(others))


def _unwrapped(document: Any) -> Iterator[Json]:
    if isinstance(document, list):
        yield from (one for item in document for one in _unwrapped(item))
    elif not isinstance(document, dict):
        raise unread.refusal(document, _READABLE)
    elif (name := next((name for name in _WRAPPERS if document.get(name)), None)) and not (
        isinstance(document[name], dict) and "resultType" in document[name]
    ):
        yield from _unwrapped(document[name])
    elif document.get("data") != []:
        yield document


def _of_resources(resources: list[Json], scope: Scope) -> Iterator[Json]:
    count = 0
    for resource in resources:
        resource["scopeSpans"] = resource.get("scopeSpans") or resource.pop("instrumentationLibrarySpans", [])
        for scoped in resource["scopeSpans"]:
            scoped.setdefault("scope", scoped.get("instrumentationLibrary"))
            for span in scoped.get("spans") or []:
                count += 1
                for holder in (span, *(span.get("links") or [])):
                    _ids_as_protobuf_spells_them(holder)
    export = ParseDict({"resourceSpans": resources}, ExportTraceServiceRequest(), ignore_unknown_fields=True)
    rows = [
        row for row in span_rows(export.SerializeToString(), scope.start, scope.end) if row["Duration"] >= 0
    ]
    scope.notes.add("spans left out as not wholly between --from and --to", count=count - len(rows))
    yield from (row for row in rows if scope.owns("spans", namespace_of(row["ResourceAttributes"])))


def _ids_as_protobuf_spells_them(holder: Json) -> None:
    """Hex would pass for base64 and come out as other ids. Tempo and Jaeger may drop its leading zeros."""
    for name, length in _ID_LENGTHS.items():
        if _HEX.fullmatch(text := holder.get(name) or ""):
            number = bytes.fromhex(text.zfill(length)) if int(text, 16) else b""
            holder[name] = base64.b64encode(number).decode()
