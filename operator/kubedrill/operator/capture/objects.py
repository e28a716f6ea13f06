"""Rows of objects and events."""

import hmac
import json
import secrets
from collections.abc import Iterator

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS
from kubedrill.formats.snapshot import Row, log_row
from kubedrill.operator.capture.recorder import Sighting

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def object_rows(sightings: list[Sighting], start: int, end: int) -> Iterator[Row]:
    """Each object as it was at the start, and then every version that followed."""
    at_start = {s.item["metadata"]["uid"]: s for s in sightings if s.at <= start}
    standing = [Sighting(start, "ADDED", s.item) for s in at_start.values() if s.type != "DELETED"]
    key = secrets.token_bytes(32)
    for sighting in standing + sorted((s for s in sightings if start < s.at <= end), key=lambda s: s.at):
        yield _row(sighting, _shown(sighting.item, key))


def event_rows(sightings: list[Sighting], start: int, end: int) -> Iterator[Row]:
    for sighting in sightings:
        if start <= sighting.at <= end and sighting.type != "DELETED":
            yield _row(sighting, {"object": sighting.item, "type": sighting.type})


def _row(sighting: Sighting, body: Json) -> Row:
    namespace = sighting.item["metadata"].get("namespace")
    return log_row(
        sighting.at,
        json.dumps(body, separators=(",", ":"), ensure_ascii=False),
        ResourceAttributes={"k8s.namespace.name": namespace} if namespace else {},
        LogAttributes={
            "k8s.resource.name": KINDS[sighting.item["kind"]].plural,
            "k8s.watch.type": sighting.type,
        },
    )


def _shown(item: Json, key: bytes) -> Json:
    if item["kind"] == "Secret":
        # Equal values get equal placeholders, so that a rotation shows. The key is thrown away.
        data = {
            name: f"<redacted:{hmac.new(key, value.encode(), 'sha256').hexdigest()[:8]}>"
            for name, value in item.get("data", {}).items()
        }
        notes = _without(item["metadata"].get("annotations", {}), _LAST_APPLIED)
        metadata = _without(item["metadata"], "annotations") | ({"annotations": notes} if notes else {})
        return item | {"metadata": metadata, "data": data}
    if item["kind"] == "Node":
        # A node's list of images tells of everything else that it runs.
        return item | {"status": _without(item["status"], "images")}
    return item


def _without(mapping: Json, name: str) -> Json:
    return {key: value for key, value in mapping.items() if key != name}
