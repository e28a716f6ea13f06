"""Where things go in the report's drawings. `charts.html` draws them."""

from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, log10

from kubedrill.formats.entity import Entity
from kubedrill.formats.overview import Edge, Overview
from kubedrill.formats.results import Standing
from kubedrill.scoring.matching import Matcher

WIDTH, HEIGHT = 440, 150  # Of a plot, within its axes.
STEP, ROW = 103, 120  # From one service to the next, and from the top to their row.
_MOST_LINES = 6


@dataclass(frozen=True)
class Dot:
    rank: int
    standing: Standing
    x: float


@dataclass(frozen=True)
class Plot:
    top: float
    lines: dict[str, str]
    marks: list[tuple[str, float]]
    start: float
    end: float


@dataclass(frozen=True)
class Graph:
    """Services stand in a row, with their calls as arcs above, so that no call runs behind a service."""

    places: dict[str, int]
    roots: set[str]
    other_roots: list[str]
    alerted: list[str]

    def arc(self, edge: Edge) -> str:
        """The longer the call, the higher. It ends in an arrowhead."""
        source, target = self.places[edge.source], self.places[edge.target]
        start, end = source * STEP + 70, target * STEP + 30
        lift = ROW - 14 - 140 * abs(target - source) // len(self.places)
        return f"M{start},{ROW}C{start},{lift} {end},{lift} {end},{ROW}l-4,-6m4,6l3,-6"


def scatter(agents: list[Standing], figure: str) -> tuple[float, list[Dot]]:
    """The axis's end, and the agents for which the figure is known."""
    known = [(rank, one) for rank, one in enumerate(agents, 1) if getattr(one, figure) is not None]
    top = _round_up(max((getattr(one, figure) for _, one in known), default=0))
    return top, [Dot(rank, one, round(getattr(one, figure) / top * WIDTH, 1)) for rank, one in known]


def plot(overview: Overview, figure: str) -> Plot | None:
    """The services that peaked highest. A gap in a line is a time with no requests."""
    traffic = overview.traffic
    if not traffic.series:
        return None
    values: dict[str, list[float | None]] = {one.service: getattr(one, figure) for one in traffic.series}
    peaks = {service: max(filter(None, points), default=0) for service, points in values.items()}
    shown = sorted(filter(peaks.get, peaks), key=lambda service: -peaks[service])[:_MOST_LINES]
    top, steps = _round_up(max(peaks.values())), max(1, len(traffic.series[0].mean_ms) - 1)

    def path(points: list[float | None]) -> str:
        spots = [
            None if value is None else f"{index * WIDTH // steps},{int(HEIGHT - value / top * HEIGHT)}"
            for index, value in enumerate(points)
        ]
        return "".join(f"M{' '.join(filter(None, run))}h0" for drawn, run in groupby(spots, bool) if drawn)

    span = steps * traffic.step
    alert = next((moment.time for moment in overview.timeline if moment.kind == "alert"), None)
    marks = [
        (name, round((time - traffic.start) / span * WIDTH, 1))
        for name, time in (("fault", overview.fault_time), ("alert", alert))
        if time and 0 <= time - traffic.start <= span
    ]
    return Plot(top, {name: path(values[name]) for name in shown}, marks, traffic.start, traffic.start + span)


def graph(overview: Overview, matcher: Matcher) -> Graph:
    order: list[str] = []
    waiting = {end for edge in overview.edges for end in (edge.source, edge.target)}
    while waiting:
        called = {edge.target for edge in overview.edges if edge.source in waiting}
        order += sorted(waiting - called) or [min(waiting)]  # A cycle is cut anywhere.
        waiting -= set(order)
    families = {service: _families(service, matcher) for service in order}
    drawn = set().union(*families.values())
    alerted = {matcher.family.get(alert.group_id or "") for alert in overview.truth.alerts}
    return Graph(
        places={service: place for place, service in enumerate(order)},
        roots={service for service in order if families[service] & matcher.roots.keys()},
        other_roots=[label for family, label in matcher.roots.items() if family not in drawn],
        alerted=[service for service in order if families[service] & alerted],
    )


def _families(service: str, matcher: Matcher) -> set[frozenset[str]]:
    namespaces = {target.namespace or "" for target in matcher.targets}
    found = (
        matcher.match(Entity(ns, kind, service)) for ns in namespaces for kind in ("Deployment", "Service")
    )
    return {matcher.family[target.id] for target in found if target}


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    unit: float = 10 ** floor(log10(value))
    return ceil(value / unit) * unit
