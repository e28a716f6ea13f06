"""Turns a snapshot's tables of metrics back into the series that Prometheus scraped."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import median

from kubedrill.formats.cluster_record import ClusterRecord
from kubedrill.formats.snapshot import Row
from kubedrill.serving.clock import ShiftedClock, nanoseconds
from kubedrill.serving.reading import attributes, readable, rows

# By Prometheus's conventions, the value of such a metric is itself a time.
_OF_A_TIME = re.compile(r".*_(time|timestamp|time_seconds|timestamp_seconds|created|last_seen)")
_IDENTITY = ("metric_name", "namespace", "pod_name", "service_name", "bucket_le", "status_code", "tags")
_YEAR_2001 = 1e9
_SCRAPE_MILLISECONDS = 1000  # Of the incidents that record which series ended.
_MISSED_SCRAPES = 2.5


@dataclass
class SampledSeries:
    """Times are in milliseconds, ascending, and shifted."""

    labels: dict[str, str]
    times: array[int] = field(default_factory=lambda: array("q"))
    values: array[float] = field(default_factory=lambda: array("d"))
    ends: list[int] = field(default_factory=list)  # When it ceased, so that queries no longer find it.

    def add(self, at: int, value: float) -> None:
        self.times.append(at)
        self.values.append(value)


def read_series(
    snapshot: Path, record: ClusterRecord, clock: ShiftedClock
) -> tuple[list[SampledSeries], dict[str, str]]:
    """And the type of each metric, where the snapshot tells it."""
    found, types = dict[frozenset[tuple[str, str]], SampledSeries](), dict[str, str]()
    milliseconds = lru_cache(maxsize=4096)(lambda text: nanoseconds(text) // 10**6 + clock.offset * 1000)
    for path in sorted(snapshot.glob("metrics/[!.]*.tsv")):
        table: dict[tuple[str | None, ...], SampledSeries] = {}
        with readable(path):
            for row in rows(path):
                if (key := tuple(map(row.get, _IDENTITY))) not in table:
                    labels = _labels(row)
                    table[key] = found.setdefault(frozenset(labels.items()), SampledSeries(labels))
                    if kind := row.get("metric_type", "").lower():
                        types[_family(labels["__name__"], kind)] = kind
                if row["value"]:
                    table[key].add(milliseconds(row["timestamp"]), float(row["value"]))
        for series in table.values():
            _put_in_order(series)
        # The kubelet's samples bear their own times, and Prometheus never marks such a series as ended.
        if record.ended_series is None and not path.name.startswith("pod_"):
            _mark_ends(table.values(), clock)
    for labels in record.ended_series or ():
        if (ended := found.get(frozenset(labels.items()))) and ended.times:
            ended.ends = [min(ended.times[-1] + _SCRAPE_MILLISECONDS, round(clock.capture * 1000))]
    for series in found.values():
        if _OF_A_TIME.fullmatch(series.labels["__name__"]):
            series.values = array("d", (v + clock.offset if v > _YEAR_2001 else v for v in series.values))
    for entry in record.node_series:
        series = found.setdefault(frozenset(entry["metric"].items()), SampledSeries(entry["metric"]))
        for at, value in entry["values"]:
            series.add(round((at + clock.offset) * 1000), float(value))
    return [series for series in found.values() if series.times], types


def legal_name(name: str) -> str:
    """OpenTelemetry's names have dots, which Prometheus spells as underscores."""
    return re.sub(r"[^A-Za-z\d_]|^(?=\d)", "_", name)


def _labels(row: Row) -> dict[str, str]:
    tags = {legal_name(name): value for name, value in attributes(row["tags"]).items()}
    service = row.get("service_name", "")
    columns = {
        "namespace": row["namespace"],
        "pod": row.get("pod_name", ""),
        # A Deployment's own series are filed under its name, and had no such label.
        "service": "" if service == tags.get("deployment") and tags.get("job") != "pods" else service,
        "le": row.get("bucket_le", ""),
        "status_code": "" if "http_response_status_code" in tags else row.get("status_code", ""),
        "__name__": ":".join(map(legal_name, row["metric_name"].split(":"))),
    }
    return {name: value for name, value in (*tags.items(), *columns.items()) if value}


def _family(name: str, kind: str) -> str:
    return re.sub("_(bucket|count|sum)$", "", name) if kind in ("histogram", "summary") else name


def _put_in_order(series: SampledSeries) -> None:
    samples = sorted(dict(zip(series.times, series.values, strict=True)).items())
    series.times, series.values = array("q", (s[0] for s in samples)), array("d", (s[1] for s in samples))


def _mark_ends(table: Iterable[SampledSeries], clock: ShiftedClock) -> None:
    """A table does not say when a series ceased, but Prometheus saw that at the next scrape."""
    gaps = [(one, [later - at for at, later in pairwise(one.times)]) for one in table if one.times]
    usual = [median(own) for _, own in gaps if own]
    for series, own in gaps if usual else ():
        interval = int(median(own or usual))
        if series.times[-1] + _MISSED_SCRAPES * interval < clock.capture * 1000:
            series.ends = [series.times[-1] + interval]
