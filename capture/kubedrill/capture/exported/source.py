"""The material of a past incident, with no cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from kubedrill.capture.exported.alerts import alert_samples, read_alerts
from kubedrill.capture.exported.bundles.bundle import Bundle
from kubedrill.capture.exported.files import attachments_in
from kubedrill.capture.exported.logs.reading import LogReader
from kubedrill.capture.exported.manifests import Manifests, sightings
from kubedrill.capture.exported.prometheus import read_series
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.exported.traces import read_spans
from kubedrill.capture.own import Scope
from kubedrill.capture.spool import in_order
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
    bundles: Mapping[Path, Path]  # The folder that holds the files of each.

    def read(self, scope: Scope) -> tuple[Material, list[Json]]:
        before, after = (Manifests(paths, scope, self.clock) for paths in (self.before, self.after))
        bundles = [Bundle(name, folder, scope, self.clock) for name, folder in self.bundles.items()]
        for bundle in bundles:
            after.add(bundle.versions, bundle.name, late=bundle.late)
        met = before.met + after.met + [item for bundle in bundles for item in bundle.met]
        reader = LogReader(scope, self.clock, met)
        lines = chain(reader.read_paths(self.logs), *(bundle.log_lines(reader) for bundle in bundles))
        alerts = [spell for bundle in bundles for spell in bundle.alerts()]
        events = {(one.at, one.item["metadata"]["name"]): one for one in (*before.events, *after.events)}
        material = Material(
            logs=in_order(lines, scope.namespace),
            objects=list(sightings(before, after, scope, complete=self.complete)),
            events=[events[key] for key in sorted(events)],
            spans=read_spans(self.traces, scope),
            series=read_series(self.metrics, scope),
            metric_types=None,
            alerts=alert_samples([*read_alerts(self.alerts, scope, self.clock), *alerts], scope),
            attachments=attachments_in(self.attachments, scope.notes),
        )
        return material, met
