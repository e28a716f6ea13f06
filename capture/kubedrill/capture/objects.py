"""Rows of objects and events."""

import hmac
import json
import secrets
from collections.abc import Iterator

from kubedrill.capture.recorder import Sighting
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import LAST_APPLIED, Entity
from kubedrill.formats.plurals import plural_of
from kubedrill.formats.snapshot import Row, log_row


def object_rows(sightings: list[Sighting], start: int, end: int) -> Iterator[Row]:
    """Each object as it was at the start, and then every version that followed."""
    at_start = {s.item["metadata"].get("uid") or Entity.of(s.item): s for s in sightings if s.at <= start}
    standing = [Sighting(start, "ADDED", s.item) for s in at_start.values() if s.type != "DELETED"]
    for sighting in standing + sorted((s for s in sightings if start < s.at <= end), key=lambda s: s.at):
        yield _row(sighting, _shown(sighting.item))


def event_rows(sightings: list[Sighting], start: int, end: int) -> Iterator[Row]:
    for sighting in sightings:
        if start <= sighting.at <= end and sighting.type != "DELETED":
            yield _row(sighting, {"object": sighting.item, "type": sighting.type})


def without_secrets(sightings: list[Sighting]) -> list[Sighting]:
    """All the redaction that the shop needs, whose only credentials are in Secrets."""
    key = secrets.token_bytes(32)
    return [s._replace(item=_hidden(s.item, key)) if s.item["kind"] == "Secret" else s for s in sightings]


def placeholder(key: bytes, value: str) -> str:
    """Equal for equal values, so that a rotation shows. With the key thrown away, no guess can be checked."""
    return f"<redacted:{hmac.digest(key, value.encode(errors='backslashreplace'), 'sha256').hex()[:8]}>"


def _row(sighting: Sighting, body: Json) -> Row:
    namespace = sighting.item["metadata"].get("namespace")
    return log_row(
        sighting.at,
        json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode(errors="replace").decode(),
        ResourceAttributes={"k8s.namespace.name": namespace} if namespace else {},
        LogAttributes={
            "k8s.resource.name": plural_of(sighting.item["kind"]),
            "k8s.watch.type": sighting.type,
        },
    )


def _shown(item: Json) -> Json:
    if item["kind"] == "Node" and "status" in item:
        # A node's list of images tells of everything else that it runs.
        return item | {"status": _without(item["status"], "images")}
    return item


def _hidden(secret: Json, key: bytes) -> Json:
    data = {name: placeholder(key, value) for name, value in secret.get("data", {}).items()}
    notes = _without(secret["metadata"].get("annotations", {}), LAST_APPLIED)
    metadata = _without(secret["metadata"], "annotations") | ({"annotations": notes} if notes else {})
    return secret | {"metadata": metadata, "data": data}


def _without(mapping: Json, name: str) -> Json:
    return {key: value for key, value in mapping.items() if key != name}
