"""How each service's requests fared over time: the share that failed, and their mean latency."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, inf, isfinite
from pathlib import Path
from urllib.parse import urlsplit

from kubedrill.formats.overview import Edge, Moment, Series, Traffic
from kubedrill.formats.snapshot import NANO, Row, read_table
from kubedrill.scoring.records import ODD, PlayedWindow, rows, seconds

# What the users of a team's application publish, since that need send no spans.
USER_COUNTERS = {
    "probe_requests_total": "calls",
    "probe_failures_total": "failed",
    "probe_seconds_total": "seconds",
}
# A span leaves a 4xx unmarked, though the user was turned away and the alerts count it.
_FAILED_STATUS = re.compile(r"""['"]http\.(?:response\.)?status_code['"]: ?['"]?[45]\d\d""")
_SHORTEST_STEP = 2  # Each journey begins once a second, so a step of one second can miss the one that fails.

type Samples = Iterable[tuple[float, float]]


@dataclass
class _Count:
    calls: float = 0
    failed: float = 0
    seconds: float = 0


type _Counts = dict[str, dict[int, _Count]]  # By service, and then by the second in which they ended.


class RequestTally:
    """Counts requests by their end, since slow ones are still open at capture."""

    def __init__(self, played: PlayedWindow | None, timeline: list[Moment]) -> None:
        self._played = played
        # A step begins at the fault, so that no line rises before it.
        onsets = (moment.time for moment in timeline if moment.role in ("fault", "trigger"))
        self._origin = next(onsets, played.fault if played else 0)
        self._served: _Counts = defaultdict(lambda: defaultdict(_Count))
        self._felt: _Counts = defaultdict(lambda: defaultdict(_Count))
        self._first_start, self._last_start = inf, -inf

    def add_snapshot(self, folder: Path) -> None:
        self.add_spans(rows(folder, "traces"))
        # Only the entry's table holds the users' counters, and only a team's application has them.
        if self._played and self._played.plan.app and (entry := self._entry()):
            counters = defaultdict(list)
            for row in read_table(path) if (path := folder / _metrics_file(entry)).is_file() else ():
                with suppress(*ODD):
                    if row["metric_name"] in USER_COUNTERS:
                        sample = seconds(row["timestamp"]), float(row["value"])
                        counters[row["metric_name"], row["tags"]].append(sample)
            for (metric, _), samples in counters.items():
                self.add_counter(metric, samples)

    def add_spans(self, spans: Iterable[Row], after: float = -inf) -> None:
        for span in spans:
            with suppress(*ODD):
                if span["SpanKind"] in ("Server", "Consumer"):
                    start, took = seconds(span["Timestamp"]), int(span["Duration"]) / NANO
                    if start + took > after:
                        count = self._served[span["ServiceName"]][floor(start + took - self._origin)]
                        count.calls += 1
                        count.seconds += took
                        count.failed += _has_failed(span)
                        self._first_start = min(self._first_start, start)
                        self._last_start = max(self._last_start, start)

    def add_counter(self, metric: str, samples: Samples, after: float = -inf) -> None:
        """Of one series of USER_COUNTERS, in the order of time."""
        field = USER_COUNTERS[metric]
        for (_, before), (time, total) in pairwise(samples):
            if time > after and isfinite(total - before) and total >= before:
                count = self._felt[self._entry() or ""][floor(time - self._origin)]
                setattr(count, field, getattr(count, field) + total - before)

    def traffic(self, edges: list[Edge], most_steps: int, end: float | None = None) -> Traffic:
        """Only whole steps. A part of one holds just the quickest requests, and would look healthy."""
        counts, played = self._served | self._felt, self._played
        if not counts:
            return Traffic()
        start, end = (played.start, end or played.end) if played else (self._first_start, self._last_start)
        step = max(_SHORTEST_STEP, ceil((end - start) / most_steps))
        first, last = ceil((start - self._origin) / step), floor((end - self._origin) / step)
        if last <= first:
            return Traffic()
        series = []
        for service, by_second in sorted(counts.items()):
            steps = [_Count() for _ in range(first, last)]
            for second, count in by_second.items():
                if first <= second // step < last:
                    total = steps[second // step - first]
                    total.calls += count.calls
                    total.failed += count.failed
                    total.seconds += count.seconds
            shares = [round(one.failed / one.calls, 3) if one.calls else None for one in steps]
            means = [round(1000 * one.seconds / one.calls, 1) if one.calls else None for one in steps]
            series.append(Series(service=service, error_share=shares, mean_ms=means))
        entry = self._entry() if self._entry() in counts else outermost(series, edges)
        return Traffic(start=self._origin + first * step, step=step, series=series, entry=entry)

    def _entry(self) -> str | None:
        users = self._played.plan.traffic if self._played else {}
        return (
            users.get("service") or (urlsplit(users.get("url", "")).hostname or "").partition(".")[0] or None
        )


def outermost(series: list[Series], edges: list[Edge]) -> str | None:
    """The entry, where no plan names it: of the services that no other calls, the one that calls most."""
    serving = {one.service for one in series}
    called = {edge.target for edge in edges if edge.source in serving}
    calls = {name: sum(edge.calls for edge in edges if edge.source == name) for name in serving - called}
    return max(sorted(filter(calls.get, calls)), key=calls.__getitem__, default=None)


def _has_failed(span: Row) -> bool:
    return span["StatusCode"] == "Error" or bool(_FAILED_STATUS.search(str(span.get("SpanAttributes"))))


def _metrics_file(service: str) -> str:
    return f"metrics/service_{re.sub(r'[^A-Za-z0-9_.-]', '_', service)}_raw.tsv"
