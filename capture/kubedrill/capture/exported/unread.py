"""Names a JSON export that an option has no reader for, and says what to do instead."""

from collections.abc import Callable
from typing import Any

from kubedrill.formats.documents import Json


def _result_type(document: Json) -> object:
    return isinstance(data := document.get("data"), dict) and data.get("resultType")


def _lists(document: Json, name: str, field: str) -> bool:
    listed = document.get(name)
    return isinstance(listed, list) and any(isinstance(one, dict) and field in one for one in listed[:1])


_KNOWN: dict[str, Callable[[Json], bool]] = {
    "Kubernetes objects. Give the file to --after, or a whole bundle to --bundle": lambda one: (
        {"kind", "apiVersion"} <= one.keys() and bool({"items", "metadata"} & one.keys())
    ),
    "Elasticsearch's hits. Extract the records with `jq -c '(.hits.hits // [.])[]._source'`": lambda one: (
        "_source" in one or {"hits", "took"} <= one.keys()
    ),
    "CloudWatch events. Extract their records with `jq -r '.events[].message'`": lambda one: _lists(
        one, "events", "ingestionTime"
    ),
    "Grafana's data frames. Ask the data source's own API, or use Download in Explore": lambda one: (
        isinstance(one.get("results"), dict) or "frames" in one or {"schema", "data"} <= one.keys()
    ),
    "Zipkin spans. Export them as OTLP JSON, with the OpenTelemetry Collector's file exporter": lambda one: (
        {"traceId", "id"} <= one.keys() and bool({"localEndpoint", "duration"} & one.keys())
    ),
    "a search result of Tempo, which lacks the spans. Fetch each trace from /api/traces/ID": lambda one: (
        _lists(one, "traces", "traceID")
    ),
    "OTLP metrics. Send them to Prometheus, and export a range from /api/v1/query_range": lambda one: (
        "resourceMetrics" in one
    ),
    "traces. Give the file to --traces": lambda one: (
        bool({"resourceSpans", "batches"} & one.keys()) or _lists(one, "data", "spans")
    ),
    "logs. Give the file to --logs": lambda one: "resourceLogs" in one or _result_type(one) == "streams",
    "series. Give the file to --metrics": lambda one: _result_type(one) in ("matrix", "vector"),
}


def named(document: Any) -> str | None:
    while isinstance(document, list) and document:
        document = document[0]
    found = (what for what, matches in _KNOWN.items() if isinstance(document, dict) and matches(document))
    return next(found, None)


def refusal(document: Any, readable: str) -> ValueError:
    """`readable` lists the forms that the option does read."""
    what = named(document)
    return ValueError(f"it holds {what}." if what else f"its form is unknown. It must be {readable}.")
