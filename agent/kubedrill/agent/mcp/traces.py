"""Spans as text for a model: a list of traces, or the tree of one."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from kubedrill.formats.snapshot import Row

_MOST_SPANS = 200


def listing(spans: Iterable[Row], *, service: str | None, errors_only: bool, limit: int) -> str:
    """The newest first. A trace is listed if one of its spans meets both conditions."""
    traces: defaultdict[str, list[Row]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: span["Timestamp"]):
        traces[span["TraceId"]].append(span)
    if not traces:
        return "There are no traces."
    chosen = [
        trace
        for trace in reversed(traces.values())
        if any(
            service in (None, span["ServiceName"]) and (_failed(span) or not errors_only) for span in trace
        )
    ]
    newest = max(_time(trace[0]) for trace in traces.values())
    services = sorted({span["ServiceName"] for trace in traces.values() for span in trace})
    lines = [f"{len(chosen)} of {len(traces)} traces match. Services: {', '.join(services)}."]
    for first, *rest in chosen[:limit]:
        failed = ", ".join(sorted({span["ServiceName"] for span in (first, *rest) if _failed(span)}))
        lines.append(
            f"{first['TraceId']}  {(newest - _time(first)).total_seconds():.0f} s before the newest  "
            f"{_title(first)}  {1 + len(rest)} spans{f'  errors in {failed}' if failed else ''}"
        )
    return "\n".join(lines)


def tree(spans: Iterable[Row], trace_id: str) -> str:
    own = sorted((span for span in spans if span["TraceId"] == trace_id), key=lambda span: span["Timestamp"])
    own = own[:_MOST_SPANS]
    known, children = {span["SpanId"] for span in own}, defaultdict[str | None, list[Row]](list)
    for span in own:
        children[span["ParentSpanId"] if span["ParentSpanId"] in known else None].append(span)

    def lines(parent: str | None, depth: int) -> Iterator[str]:
        for span in children.pop(parent, []):
            error = f"  ERROR {span['StatusMessage']}".rstrip() if _failed(span) else ""
            yield f"{'  ' * depth}{_title(span)}{error}  {_attributes(span)}".rstrip()
            yield from lines(span["SpanId"], depth + 1)

    return "\n".join(lines(None, 0)) or f"There is no trace {trace_id}."


def _title(span: Row) -> str:
    return f"{span['ServiceName']}: {span['SpanName']} ({int(span['Duration'] or 0) / 1e6:.0f} ms)"


def _attributes(span: Row) -> str:
    """A snapshot's table spells them as a Python literal."""
    found = span["SpanAttributes"]
    with suppress(ValueError, SyntaxError):
        found = ast.literal_eval(found) if isinstance(found, str) else found
    return (
        " ".join(f"{key}={value}" for key, value in found.items()) if isinstance(found, dict) else str(found)
    )


def _failed(span: Row) -> bool:
    return "error" in span["StatusCode"].lower()


def _time(span: Row) -> datetime:
    return datetime.fromisoformat(span["Timestamp"])
