"""The material of an incident that is going on, or has only just ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kubedrill.capture.exported.files import attachments_in
from kubedrill.capture.exported.hindsight import touched
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.exported.traces import read_spans
from kubedrill.capture.live.listing import everything
from kubedrill.capture.live.logs import read_logs
from kubedrill.capture.live.prometheus import Prometheus
from kubedrill.capture.own import Scope
from kubedrill.capture.recorder import Sighting
from kubedrill.capture.writer import Material
from kubedrill.cluster.kube import Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import NANO

_EVENTS_LAST = 3600 * NANO  # The API server's default.
_CLOCK = Clock.of("UTC")


@dataclass(frozen=True)
class LiveCluster:
    kube: Kube
    prometheus: Prometheus | None
    traces: Sequence[Path]
    attachments: Sequence[Path]

    def read(self, scope: Scope) -> tuple[Material, list[Json]]:
        """What could be mistyped is read first."""
        spans, attachments = read_spans(self.traces, scope), attachments_in(self.attachments, scope.notes)
        alerts = self.prometheus.alerts(scope) if self.prometheus else []
        items = everything(self.kube, scope)
        objects = [_dated(item, scope) for item in items if item["kind"] != "Event"]
        events = [
            Sighting(min(touched(item, _CLOCK), scope.end), "ADDED", item)
            for item in items
            if item["kind"] == "Event"
        ]
        events = sorted((one for one in events if one.at >= scope.start), key=lambda one: one.at)
        _note_the_lost(objects, events, scope)
        material = Material(
            logs=read_logs(self.kube, [item for item in items if item["kind"] == "Pod"], scope),
            objects=objects,
            events=events,
            spans=spans,
            series=self.prometheus.series(scope) if self.prometheus else [],
            metric_types=None,
            alerts=alerts,
            attachments=attachments,
        )
        return material, items


def _dated(item: Json, scope: Scope) -> Sighting:
    """The API keeps the present version alone, with the time at which each of its authors last wrote."""
    metadata = item["metadata"]
    created = _CLOCK.read(metadata.get("creationTimestamp") or scope.start, "")
    written = [
        (_CLOCK.read(entry["time"], ""), entry.get("subresource") != "status")
        for entry in metadata.get("managedFields", [])
        if "time" in entry
    ]
    edited = max((at for at, by_intent in written if by_intent), default=0)
    at = min(max(created, scope.start, *(at for at, _ in written)), scope.end)
    return Sighting(at, "MODIFIED" if created < scope.start <= edited else "ADDED", item)


def _note_the_lost(objects: list[Sighting], events: list[Sighting], scope: Scope) -> None:
    if scope.end - scope.start > _EVENTS_LAST:
        scope.notes.say("events expire, as a rule after an hour, so the window's earlier ones may be missing")
    present = {one.item["metadata"]["name"] for one in objects if one.item["kind"] == "Pod"}
    subjects = (one.item.get("involvedObject", {}) for one in events)
    for name in sorted({one["name"] for one in subjects if one.get("kind") == "Pod"} - present):
        scope.notes.add("pods that events tell of, but that have gone with their logs", name)
