"""Spans, from files of OTLP JSON."""

import base64
from collections.abc import Iterable, Iterator
from pathlib import Path

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from kubedrill.capture.exported.files import json_documents, read_each
from kubedrill.capture.own import Scope
from kubedrill.capture.traces import span_rows
from kubedrill.formats.documents import Json

_ID_LENGTHS = {"traceId": 32, "spanId": 16, "parentSpanId": 16}


def read_spans(paths: Iterable[Path], scope: Scope) -> list[Json]:
    rows = read_each(paths, lambda path: list(_rows(path, scope)), "OTLP JSON", scope.notes)
    return sorted(rows, key=lambda row: row["Timestamp"])


def _rows(path: Path, scope: Scope) -> Iterator[Json]:
    for document in json_documents(path):
        spans = [
            span
            for resource in document["resourceSpans"]
            for scoped in resource["scopeSpans"]
            for span in scoped.get("spans", [])
        ]
        for span in spans:
            for holder in (span, *span.get("links", [])):
                _ids_as_protobuf_spells_them(holder)
        export = ParseDict(document, ExportTraceServiceRequest(), ignore_unknown_fields=True)
        rows = span_rows(export.SerializeToString(), scope.start, scope.end)
        scope.notes.add("spans left out as not wholly between --from and --to", count=len(spans) - len(rows))
        yield from (
            row for row in rows if scope.owns("spans", row["ResourceAttributes"].get("k8s.namespace.name"))
        )


def _ids_as_protobuf_spells_them(holder: Json) -> None:
    """OTLP has them in hex, which would pass for base64 and come out as other ids."""
    for name, length in _ID_LENGTHS.items():
        if len(holder.get(name) or "") == length:
            holder[name] = base64.b64encode(bytes.fromhex(holder[name])).decode()
