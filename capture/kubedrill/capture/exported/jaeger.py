"""A trace of Jaeger's, in the form of OTLP JSON."""

from kubedrill.formats.documents import Json

_KINDS = ("internal", "server", "client", "producer", "consumer")
_MICRO = 1000


def resource_spans(trace: Json) -> list[Json]:
    return [
        _resource(span, span.get("process") or trace["processes"][span["processID"]])
        for span in trace["spans"]
    ]


def _resource(span: Json, process: Json) -> Json:
    tags, start = _tags(span.get("tags")), span["startTime"] * _MICRO
    kind, status, failed = (
        tags.pop("span.kind", ""),
        tags.pop("otel.status_code", ""),
        tags.pop("error", False),
    )
    scope = {
        part: str(tags.pop(f"otel.scope.{part}", None) or tags.pop(f"otel.library.{part}", ""))
        for part in ("name", "version")
    }
    references = span.get("references") or []
    of_this_trace = [one for one in references if one["traceID"] == span["traceID"]]
    parent = min(of_this_trace, key=lambda one: one.get("refType") != "CHILD_OF", default=None)
    converted = {
        "traceId": span["traceID"],
        "spanId": span["spanID"],
        "parentSpanId": parent["spanID"] if parent else span.get("parentSpanID") or "",
        "name": span["operationName"],
        "kind": _KINDS.index(kind) + 1 if kind in _KINDS else 0,
        "startTimeUnixNano": round(start),
        "endTimeUnixNano": round(start + span["duration"] * _MICRO),
        "status": {
            "code": 2 if failed in (True, "true") or status == "ERROR" else int(status == "OK"),
            "message": str(tags.pop("otel.status_description", "")),
        },
        "attributes": _pairs(tags),
        "events": list(map(_event, span.get("logs") or [])),
        "links": [
            {"traceId": one["traceID"], "spanId": one["spanID"]} for one in references if one is not parent
        ],
    }
    resource = _tags(process.get("tags")) | {"service.name": process["serviceName"]}
    return {
        "resource": {"attributes": _pairs(resource)},
        "scopeSpans": [{"scope": scope, "spans": [converted]}],
    }


def _event(log: Json) -> Json:
    fields = _tags(log.get("fields"))
    name = str(fields.pop("event", ""))
    return {"timeUnixNano": round(log["timestamp"] * _MICRO), "name": name, "attributes": _pairs(fields)}


def _tags(tags: list[Json] | None) -> Json:
    return {tag["key"]: tag.get("value", "") for tag in tags or []}


def _pairs(tags: Json) -> list[Json]:
    return [{"key": name, "value": {"stringValue": str(value)}} for name, value in tags.items()]
