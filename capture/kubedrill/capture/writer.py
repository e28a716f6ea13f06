"""Writes what was recorded between two times as a snapshot."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from kubedrill.capture.metrics import write_metrics
from kubedrill.capture.objects import event_rows, object_rows
from kubedrill.capture.recorder import Sighting
from kubedrill.capture.traces import topology
from kubedrill.formats import snapshot
from kubedrill.formats.cluster_record import OUTPUT_COLUMNS, OUTPUT_FILE, STATE_FILE, ClusterRecord
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import FILES, LOG_COLUMNS, Row, write_table


@dataclass(frozen=True)
class Material:
    """What any source hands to the writer. `logs` may be larger than memory, and is read once."""

    logs: Iterable[Row]
    objects: list[Sighting]
    events: list[Sighting]
    spans: list[Json]
    series: list[Json]
    metric_types: dict[str, str] | None
    alerts: list[tuple[int, list[Json]]]
    attachments: dict[str, bytes] = field(default_factory=dict)
    # Only a played incident has these two. `output` is like `logs`, with each line whole in its Body.
    record: ClusterRecord | None = None
    output: Iterable[Row] = ()
    calls: Iterable[tuple[str, str]] = ()  # Callers and callees that are known without spans.


def write_material(folder: Path, material: Material, start: int, end: int) -> None:
    write_table(folder / FILES["logs"], LOG_COLUMNS, material.logs)
    write_table(folder / FILES["objects"], LOG_COLUMNS, object_rows(material.objects, start, end))
    write_table(folder / FILES["events"], LOG_COLUMNS, event_rows(material.events, start, end))
    write_table(folder / FILES["traces"], snapshot.TRACE_COLUMNS, material.spans)
    _write_json(folder / snapshot.TOPOLOGY, topology(material.spans, material.calls))
    write_metrics(folder / "metrics", material.series, material.metric_types)
    if samples := [sample for sample in material.alerts if start <= sample[0] <= end]:
        _write_alerts(folder / "alerts", samples)
    for name, content in material.attachments.items():
        (path := folder / "attachments" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    if material.record:
        write_table(folder / OUTPUT_FILE, OUTPUT_COLUMNS, map(_output_row, material.output))
        (folder / STATE_FILE).write_text(material.record.model_dump_json() + "\n", encoding="utf-8")


def _output_row(row: Row) -> Row:
    names = [row["ResourceAttributes"].get(f"k8s.{part}.name") for part in ("namespace", "pod", "container")]
    return dict(zip(OUTPUT_COLUMNS, [row["Timestamp"], *names, row["Body"]], strict=True))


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
