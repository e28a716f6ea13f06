"""The material of a past incident, with no cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kubedrill.capture.exported.files import attachments_in
from kubedrill.capture.exported.logs import read_logs
from kubedrill.capture.exported.manifests import Manifests, sightings
from kubedrill.capture.exported.prometheus import read_alerts, read_series
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.exported.traces import read_spans
from kubedrill.capture.own import Scope
from kubedrill.capture.writer import Material
from kubedrill.formats.documents import Json


@dataclass(frozen=True)
class Exports:
    """`complete` says that `after` lists every object, so that one which it lacks was deleted."""

    clock: Clock
    logs: Sequence[Path]
    alerts: Sequence[Path]
    metrics: Sequence[Path]
    traces: Sequence[Path]
    before: Sequence[Path]
    after: Sequence[Path]
    complete: bool
    attachments: Sequence[Path]

    def read(self, scope: Scope) -> tuple[Material, list[Json]]:
        before, after = (Manifests(paths, scope, self.clock) for paths in (self.before, self.after))
        events = {(one.at, one.item["metadata"]["name"]): one for one in (*before.events, *after.events)}
        material = Material(
            logs=read_logs(self.logs, scope, self.clock),
            objects=list(sightings(before, after, scope, complete=self.complete)),
            events=[events[key] for key in sorted(events)],
            spans=read_spans(self.traces, scope),
            series=read_series(self.metrics, scope),
            metric_types=None,
            alerts=read_alerts(self.alerts, scope, self.clock),
            attachments=attachments_in(self.attachments, scope.notes),
        )
        return material, before.met + after.met
