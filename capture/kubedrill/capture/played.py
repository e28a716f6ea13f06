"""The snapshot of an incident that was played."""

from collections.abc import Iterable
from pathlib import Path

from kubedrill.capture.cluster_record import cluster_record, output_rows
from kubedrill.capture.logs import log_rows
from kubedrill.capture.objects import without_secrets
from kubedrill.capture.recorder import Recorder
from kubedrill.capture.traces import span_rows
from kubedrill.capture.writer import Material, write_material
from kubedrill.formats.snapshot import NANO


def write_snapshot(
    folder: Path,
    recorder: Recorder,
    start: int,
    end: int,
    *,
    redact: bool,
    calls: Iterable[tuple[str, str]] = (),
) -> None:
    """Without `redact`, only Secrets are hidden. A team's application may have credentials anywhere."""
    monitor, objects = recorder.monitor, recorder.objects.copy()
    logs, series = recorder.logs(), monitor.samples(start / NANO, end / NANO)
    material = Material(
        logs=log_rows(logs, monitor.namespace, start, end),
        objects=objects if redact else without_secrets(objects),
        events=recorder.events.copy(),
        spans=span_rows(monitor.spans(), start, end),
        series=series,
        metric_types=monitor.metric_types(),
        alerts=recorder.alerts.copy(),
        record=cluster_record(recorder, series, start, end),
        output=output_rows(recorder, logs, start, end),
        calls=calls,
    )
    if redact:  # Never in the cluster, where the operator's image lacks the libraries of redaction.
        from kubedrill.capture.redaction import Redactor

        material = Redactor([sighting.item for sighting in objects], []).material(material)
    write_material(folder, material, start, end)
