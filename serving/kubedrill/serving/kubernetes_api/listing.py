"""Objects in the form that a request asks for: as they are, as a Table or as metadata; paged or watched."""

import json
import re
from collections.abc import Iterator

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.printers import table
from kubedrill.serving.kubernetes_api.resources import ApiResource
from kubedrill.serving.kubernetes_api.selectors import field_tests, label_tests
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal, whole_number
from kubedrill.serving.loopback import HttpReply, HttpRequest

_META = "meta.k8s.io/v1"
_LONGEST_WATCH = 3600  # Seconds. The API server too ends a watch, and its client then begins another.


def one(request: HttpRequest, resource: ApiResource, item: Json) -> Json:
    if _form(request) == "Table":
        return _table(
            request, resource, [item], {"resourceVersion": item["metadata"].get("resourceVersion", "")}
        )
    return _metadata(item) if _form(request) else item


def many(request: HttpRequest, resource: ApiResource, items: list[Json], version: str) -> HttpReply:
    tests = label_tests(request.field("labelSelector")) + field_tests(
        request.field("fieldSelector"), resource
    )
    items = [item for item in items if all(test(item) for test in tests)]
    if request.flag("watch"):
        seconds = min(whole_number(request.field("timeoutSeconds")) or _LONGEST_WATCH, _LONGEST_WATCH)
        return HttpReply(_watched(request, resource, items, version), held=max(seconds, 0))
    token, metadata = request.field("continue") or "0", dict[str, object](resourceVersion=version)
    if not token.isdecimal():
        raise ApiRefusal(400, "continue key is not valid")
    items, limit = items[int(token) :], whole_number(request.field("limit")) or 0
    if 0 < limit < len(items):
        metadata["continue"] = str(int(token) + limit)
        metadata |= {} if tests else {"remainingItemCount": len(items) - limit}
        items = items[:limit]
    if _form(request) == "Table":
        return HttpReply.of(_table(request, resource, items, metadata))
    if _form(request):
        head, items = {"kind": "PartialObjectMetadataList", "apiVersion": _META}, list(map(_metadata, items))
    else:
        head = {"kind": f"{resource.kind}List", "apiVersion": resource.api_version}
    return HttpReply.of(head | {"metadata": metadata, "items": items})


def _form(request: HttpRequest) -> str:
    """`Table`, `PartialObjectMetadata`, or nothing for the object itself."""
    offers = [offer for offer in request.headers.get("Accept", "").split(",") if "json" in offer]
    found = re.search(r"as=(Table|PartialObjectMetadata)", offers[0]) if offers else None
    return found[1] if found else ""


def _metadata(item: Json) -> Json:
    return {"kind": "PartialObjectMetadata", "apiVersion": _META, "metadata": item["metadata"]}


def _table(request: HttpRequest, resource: ApiResource, items: list[Json], metadata: Json) -> Json:
    columns, cells = table(resource, items)
    included = request.field("includeObject")
    rows = [
        {"cells": row, "object": {"Object": item, "None": None}.get(included, _metadata(item))}
        for row, item in zip(cells, items, strict=True)
    ]
    return {
        "kind": "Table",
        "apiVersion": _META,
        "metadata": metadata,
        "columnDefinitions": columns,
        "rows": rows,
    }


def _watched(request: HttpRequest, resource: ApiResource, items: list[Json], version: str) -> Iterator[bytes]:
    """What exists, for a client that has not listed it. Nothing changes after that."""
    streams_list = request.flag("sendInitialEvents")
    fresh = request.field("resourceVersion") in ("", "0") and not request.field("sendInitialEvents")
    events = [("ADDED", one(request, resource, item)) for item in items] if streams_list or fresh else []
    if streams_list:
        metadata = {"resourceVersion": version, "annotations": {"k8s.io/initial-events-end": "true"}}
        mark = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata}
        events.append(("BOOKMARK", one(request, resource, mark)))
    return (json.dumps({"type": kind, "object": item}).encode() + b"\n" for kind, item in events)
