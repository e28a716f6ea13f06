"""Rows of spans, and the topology that they show."""

from collections import Counter
from collections.abc import Iterable

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import timestamp

_KINDS = ("Unspecified", "Internal", "Server", "Client", "Producer", "Consumer")
_STATUSES = ("Unset", "Ok", "Error")


def span_rows(export: bytes, start: int, end: int) -> list[Json]:
    rows = [
        _row(span, _attributes(spans.resource.attributes), scoped.scope.name, scoped.scope.version)
        for spans in ExportTraceServiceRequest.FromString(export).resource_spans
        for scoped in spans.scope_spans
        for span in scoped.spans
        if start <= span.start_time_unix_nano and span.end_time_unix_nano <= end
    ]
    return sorted(rows, key=lambda row: row["Timestamp"])


def topology(spans: list[Json], declared: Iterable[tuple[str, str]] = ()) -> Json:
    """A client span may name its peer, even one that never answered. Else parent and child give the edge.

    `declared` are callers and callees that are known without spans. Their edges may count no call.
    """
    by_id = {span["SpanId"]: span for span in spans}
    calls = Counter(dict.fromkeys(declared, 0))
    errors: Counter[tuple[str, str]] = Counter()
    for span in spans:
        parent = by_id.get(span["ParentSpanId"])
        if _names_peer(span):
            edge = (span["ServiceName"], span["SpanAttributes"]["peer.service"])
        elif parent and not _names_peer(parent) and parent["ServiceName"] != span["ServiceName"]:
            edge = (parent["ServiceName"], span["ServiceName"])
        else:
            continue
        calls[edge] += 1
        errors[edge] += span["StatusCode"] == "Error"
    return {
        "version": 1,
        "nodes": sorted({span["ServiceName"] for span in spans} | {end for edge in calls for end in edge}),
        "edges": [
            {"source": source, "target": target, "calls": count, "errors": errors[source, target]}
            for (source, target), count in sorted(calls.items())
        ],
    }


def _names_peer(span: Json) -> bool:
    return span["SpanKind"] == "Client" and "peer.service" in span["SpanAttributes"]


def _row(span: Span, resource: dict[str, str], scope: str, scope_version: str) -> Json:
    return {
        "Timestamp": timestamp(span.start_time_unix_nano),
        "TraceId": span.trace_id.hex(),
        "SpanId": span.span_id.hex(),
        "ParentSpanId": span.parent_span_id.hex(),
        "TraceState": span.trace_state,
        "SpanName": span.name,
        "SpanKind": _KINDS[span.kind],
        "ServiceName": resource.get("service.name", ""),
        "ResourceAttributes": resource,
        "ScopeName": scope,
        "ScopeVersion": scope_version,
        "SpanAttributes": _attributes(span.attributes),
        "Duration": span.end_time_unix_nano - span.start_time_unix_nano,
        "StatusCode": _STATUSES[span.status.code],
        "StatusMessage": span.status.message,
        "Events.Timestamp": [timestamp(event.time_unix_nano) for event in span.events],
        "Events.Name": [event.name for event in span.events],
        "Events.Attributes": [_attributes(event.attributes) for event in span.events],
        "Links.TraceId": [link.trace_id.hex() for link in span.links],
        "Links.SpanId": [link.span_id.hex() for link in span.links],
        "Links.TraceState": [link.trace_state for link in span.links],
        "Links.Attributes": [_attributes(link.attributes) for link in span.links],
    }


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, str]:
    return {pair.key: str(value) for pair in pairs for _, value in pair.value.ListFields()}
