"""The snapshot of an incident that was played."""

from pathlib import Path

from kubedrill.formats.snapshot import NANO
from kubedrill.operator.capture.logs import log_rows
from kubedrill.operator.capture.objects import without_secrets
from kubedrill.operator.capture.recorder import Recorder
from kubedrill.operator.capture.traces import span_rows
from kubedrill.operator.capture.writer import Material, write_material


def write_snapshot(folder: Path, recorder: Recorder, start: int, end: int, *, own: bool) -> None:
    """`own` says that the application is a team's, whose credentials may be anywhere."""
    monitor, objects = recorder.monitor, recorder.objects.copy()
    material = Material(
        logs=log_rows(recorder.logs(), monitor.namespace, start, end),
        objects=objects if own else without_secrets(objects),
        events=recorder.events.copy(),
        spans=span_rows(monitor.spans(), start, end),
        series=monitor.samples(start / NANO, end / NANO),
        metric_types=monitor.metric_types(),
        alerts=recorder.alerts.copy(),
    )
    if own:  # Never in the cluster, where the operator's image lacks the libraries of redaction.
        from kubedrill.operator.capture.redaction import Redactor

        material = Redactor([sighting.item for sighting in objects], []).material(material)
    write_material(folder, material, start, end)
