"""Boils a snapshot down to its overview. Tables are streamed, since one can be gigabytes long."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from math import ceil
from pathlib import Path

from kubedrill.formats.documents import Json, read_bytes
from kubedrill.formats.entity import Entity
from kubedrill.formats.overview import Claim, Edge, Inventory, Moment, Overview, Series, Traffic
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.snapshot import FILES, NANO, TOPOLOGY, read_table, require_within_limits

# Controllers write these, as a result of what people do to other objects.
_DERIVED = ("Pod", "ReplicaSet", "Endpoints", "EndpointSlice", "Event", "Lease", "PersistentVolume")
_LOUD = ("WARN", "ERROR", "FATAL", "CRITICAL")
# A record that is not as expected is left out: an agent can still be tried on the rest.
_ODD = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
_STEPS = 60
_MOST_MOMENTS = 100
_SPANS_FOR_TOPOLOGY = 200_000


def overview_of(incident: SavedIncident) -> Overview:
    folder, record = incident.evidence, incident.record
    require_within_limits(folder)
    inventory, changes = survey(folder)
    moments = [*changes[:_MOST_MOMENTS], *_alerts(folder)[:_MOST_MOMENTS], *_first_complaints(folder)]
    return Overview(
        incident=incident.id,
        scenario=incident.scenario,
        seed=incident.seed,
        family=incident.family,
        difficulty=incident.difficulty,
        sha256=incident.sha256,
        truth=incident.truth,
        inventory=inventory,
        fault_time=record.window.fault.timestamp() if record else None,
        certificate=[Claim(name=p.name, finding=p.finding) for p in record.certificate] if record else [],
        timeline=sorted(moments, key=lambda moment: moment.time),
        traffic=_traffic(folder),
        edges=_edges(folder),
        labelled=incident.label is not None,
    )


def survey(folder: Path) -> tuple[Inventory | None, list[Moment]]:
    """The objects, and what was done to them. Of each, only hashes of its last version are held."""
    seen: dict[str, dict[str, int]] = {}
    changes, start = [], None
    for row in _rows(folder, "objects"):
        with suppress(*_ODD):
            item, time = json.loads(row["Body"]), _seconds(row["Timestamp"])
            name, start = str(Entity.of(item)), start or time
            before, seen[name] = seen.get(name), {} if item["kind"] in _DERIVED else _intent(item)
            if item["kind"] in _DERIVED:
                continue
            if "'DELETED'" in row["LogAttributes"]:
                text = "deleted"
            elif before is None:
                text = "created" if _seconds(item["metadata"]["creationTimestamp"]) > start else ""
                text = "changed" if "'MODIFIED'" in row["LogAttributes"] else text
            else:
                fields = sorted({field for field, _ in before.items() ^ seen[name].items()})
                text = f"changed in {', '.join(fields)}" if fields else ""
            if text:
                changes.append(Moment(time=time, kind="change", subject=name, text=text[:300]))
    changed = sorted({change.subject for change in changes})
    return Inventory(objects=sorted(seen), changed=changed) if seen else None, changes


def _intent(item: Json) -> dict[str, int]:
    parts = {key: value for key, value in item.items() if key not in ("metadata", "status")}
    fields = {"metadata.labels": item["metadata"].get("labels")}
    for key, value in parts.items():
        inner = value if isinstance(value, dict) else {"": value}
        fields |= {f"{key}.{field}".rstrip("."): content for field, content in inner.items()}
    return {field: hash(json.dumps(content, sort_keys=True)) for field, content in fields.items()}


def _alerts(folder: Path) -> list[Moment]:
    first: dict[tuple[str, str], Moment] = {}
    for path in sorted([*folder.glob("alerts/alerts_*.json"), *folder.glob("alerts_*.json")]):
        with suppress(*_ODD):
            listed = json.loads(read_bytes(path))
            for alert in listed if isinstance(listed, list) else listed["data"]["alerts"]:
                labels = alert["labels"]
                name, about = labels["alertname"], labels.get("service") or labels.get("service_name", "")
                if alert["state"] == "firing" and (name, about) not in first:
                    text = alert.get("annotations", {}).get("summary") or about
                    time = _seconds(alert["activeAt"])
                    first[name, about] = Moment(time=time, kind="alert", subject=name, text=text[:300])
    return list(first.values())


def _first_complaints(folder: Path) -> list[Moment]:
    first: dict[str, Moment] = {}
    for row in _rows(folder, "logs"):
        with suppress(*_ODD):
            service = row["ServiceName"]
            if row["SeverityText"].upper().startswith(_LOUD) and service not in first:
                time = _seconds(row["Timestamp"])
                first[service] = Moment(time=time, kind="log", subject=service, text=row["Body"][:300])
    return list(first.values())[:_MOST_MOMENTS]


def _traffic(folder: Path) -> Traffic:
    calls, errors, nanoseconds = (Counter[tuple[str, int]]() for _ in range(3))
    for row in _rows(folder, "traces"):
        with suppress(*_ODD):
            if row["SpanKind"] in ("Server", "Consumer"):
                # By its end: slow requests are still open at capture, so the last starts would look healthy.
                took = int(row["Duration"])
                key = row["ServiceName"], int(_seconds(row["Timestamp"]) + took / NANO)
                nanoseconds[key] += took
                calls[key] += 1
                errors[key] += row["StatusCode"] == "Error"
    if not calls:
        return Traffic()
    start, end = min(second for _, second in calls), max(second for _, second in calls)
    step = ceil((end - start + 1) / _STEPS)
    steps: dict[str, list[list[tuple[str, int]]]] = defaultdict(
        lambda: [[] for _ in range(start, end + 1, step)]
    )
    for key in sorted(calls):
        steps[key[0]][(key[1] - start) // step].append(key)

    def per_call(totals: Counter[tuple[str, int]], service: str, unit: float) -> list[float | None]:
        return [
            round(sum(totals[key] for key in keys) / sum(calls[key] for key in keys) / unit, 3)
            if keys
            else None
            for keys in steps[service]
        ]

    series = [
        Series(service=name, error_share=per_call(errors, name, 1), mean_ms=per_call(nanoseconds, name, 1e6))
        for name in steps
    ]
    return Traffic(start=start, step=step, series=series)


def _edges(folder: Path) -> list[Edge]:
    """ITBench's folders have no topology, so theirs is drawn from the first spans."""
    if (folder / TOPOLOGY).is_file():
        with suppress(*_ODD):
            return [Edge(**edge) for edge in json.loads(read_bytes(folder / TOPOLOGY))["edges"]]
    spans = {
        row.get("SpanId"): (
            row.get("ServiceName", ""),
            row.get("ParentSpanId"),
            row.get("StatusCode") == "Error",
        )
        for row in islice(_rows(folder, "traces"), _SPANS_FOR_TOPOLOGY)
    }
    calls, errors = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for service, parent, failed in spans.values():
        if parent in spans and (caller := spans[parent][0]) != service:
            calls[caller, service] += 1
            errors[caller, service] += failed
    return [
        Edge(source=a, target=b, calls=count, errors=errors[a, b]) for (a, b), count in sorted(calls.items())
    ]


def _rows(folder: Path, source: str) -> Iterator[dict[str, str]]:
    path = folder / FILES[source]
    return read_table(path) if path.is_file() else iter(())


def _seconds(time: str) -> float:
    moment = datetime.fromisoformat(time)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
