"""Writes what was recorded between two times as a snapshot."""

import json
from pathlib import Path

from kubedrill.formats import snapshot
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import FILES, LOG_COLUMNS, NANO, write_table
from kubedrill.operator.capture.logs import log_rows
from kubedrill.operator.capture.metrics import write_metrics
from kubedrill.operator.capture.objects import event_rows, object_rows
from kubedrill.operator.capture.recorder import Recorder
from kubedrill.operator.capture.traces import span_rows, topology


def write_snapshot(folder: Path, recorder: Recorder, start: int, end: int) -> None:
    monitor = recorder.monitor
    write_table(folder / FILES["logs"], LOG_COLUMNS, log_rows(recorder.logs(), monitor.namespace, start, end))
    write_table(folder / FILES["objects"], LOG_COLUMNS, object_rows(recorder.objects.copy(), start, end))
    write_table(folder / FILES["events"], LOG_COLUMNS, event_rows(recorder.events.copy(), start, end))
    spans = span_rows(monitor.spans(), start, end)
    write_table(folder / FILES["traces"], snapshot.TRACE_COLUMNS, spans)
    _write_json(folder / snapshot.TOPOLOGY, topology(spans))
    write_metrics(folder / "metrics", monitor.samples(start / NANO, end / NANO), monitor.metric_types())
    _write_alerts(
        folder / "alerts", [sample for sample in recorder.alerts.copy() if start <= sample[0] <= end]
    )


def _write_alerts(folder: Path, samples: list[tuple[int, list[Json]]]) -> None:
    """A file for the first sample, the last, and each at which an alert came, went or began to fire."""
    samples.sort(key=lambda sample: sample[0])
    last, alerts_at_end = samples[-1]
    written = None
    for at, alerts in samples:
        states = sorted((sorted(alert["labels"].items()), alert["state"]) for alert in alerts)
        if states != written or at == last:
            _write_json(folder / f"alerts_at_{_file_time(at)}.json", alerts)
        written = states
    firing = [alert for alert in alerts_at_end if alert["state"] == "firing"]
    page = {
        "status": "success",
        "timestamp": f"{snapshot.timestamp(last).replace(' ', 'T')}Z",
        "data": {"alerts": firing},
    }
    _write_json(folder / f"alerts_in_alerting_state_{_file_time(last)}Z.json", page)


def _file_time(nanoseconds: int) -> str:
    return snapshot.timestamp(nanoseconds)[:-3].replace(" ", "T").replace(":", "-")


def _write_json(path: Path, document: object) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document, indent=2) + "\n")
