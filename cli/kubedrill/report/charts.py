"""Where things go in the report's plots. `charts.html` draws them.

Places across a plot are percentages, so that it fits any screen and its text keeps its size.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, groupby
from math import ceil, floor, log10

from kubedrill.formats.overview import Series
from kubedrill.formats.results import Standing
from kubedrill.report.plays import ShownPlay

HEIGHT = 150  # Of a plot, within its axes.
ENTRY = "entry"
_COLOURS = ("s1", "s2", "s3", "s4", "s5", "s6")
_LETTER = 2.4  # How much of the narrowest plot a label's letter takes.


@dataclass(frozen=True)
class Dot:
    rank: int
    standing: Standing
    x: float


@dataclass(frozen=True)
class Mark:
    label: str
    time: float
    x: float
    leftwards: bool
    level: int  # Labels that would overlap are stacked.


@dataclass(frozen=True)
class Plot:
    top: float
    lines: dict[str, str]  # In the order of drawing.
    marks: list[Mark]
    turn: tuple[float, float] | None
    start: int
    end: int


def scatter(agents: list[Standing], figure: str) -> tuple[float, list[Dot]]:
    """The axis's end, and the agents for which the figure is known."""
    known = [(rank, one) for rank, one in enumerate(agents, 1) if getattr(one, figure) is not None]
    top = _round_up(max((getattr(one, figure) for _, one in known), default=0))
    return top, [Dot(rank, one, round(getattr(one, figure) / top * 100, 1)) for rank, one in known]


def colours(plays: Sequence[ShownPlay]) -> dict[str, str]:
    """One choice for all of an incident's plots: the entry, and those that failed most or were slowest."""
    entries = {play.traffic.entry: ENTRY for play in plays if play.traffic.entry}
    others = [one for play in plays for one in play.traffic.series if one.service not in entries]
    failing, slow = (
        [one.service for one in sorted(others, key=lambda one: -_peak(one, figure)) if _peak(one, figure)]
        for figure in ("error_share", "mean_ms")
    )
    chosen = dict.fromkeys([*list(dict.fromkeys(failing))[:4], *slow, *failing])
    return entries | dict(zip(chosen, _COLOURS, strict=False))


def plot(play: ShownPlay, figure: str, shown: dict[str, str]) -> Plot:
    """Each value is drawn level across its step. A gap in a line is a time in which no request ended."""
    traffic = play.traffic
    marked = [(row.mark, row.time) for row in play.rows if row.mark]
    drill_times = [*play.turn, *(time for _, time in marked)] if play.turn else []
    start, end = floor(traffic.start), ceil(max([traffic.end, *drill_times]))
    end += (end - start) % 2  # The middle is labelled too.
    series = [
        one
        for one in traffic.series
        if one.service == traffic.entry or (one.service in shown and _peak(one, figure))
    ]
    series.sort(key=lambda one: one.service == traffic.entry)  # So that no line hides it.
    top = _round_up(max((_peak(one, figure) for one in series), default=0))

    def x(time: float) -> float:
        return round((time - start) / (end - start) * 100, 2)

    def path(values: list[float | None]) -> str:
        parts, time, joined = [], traffic.start, False
        for y, steps in groupby(None if one is None else round(HEIGHT * (1 - one / top)) for one in values):
            begin, time = time, time + traffic.step * len(list(steps))
            if y is not None:
                parts.append(f"V{y}H{x(time)}" if joined else f"M{x(begin)},{y}H{x(time)}")
            joined = y is not None
        return "".join(parts)

    return Plot(
        top=top,
        lines={one.service: path(getattr(one, figure)) for one in series},
        marks=_stacked([(label, time, x(time)) for label, time in marked if time <= end]),
        turn=(x(play.turn[0]), x(play.turn[1])) if play.turn else None,
        start=start,
        end=end,
    )


def _stacked(marks: list[tuple[str, float, float]]) -> list[Mark]:
    """From right to left, each label goes above those that it would overlap."""
    placed: list[tuple[float, float, Mark]] = []
    for label, time, x in reversed(marks):
        width = _LETTER * (len(label) + 1)
        leftwards = x + width > 100
        left, right = (x - width, x) if leftwards else (x, x + width)
        taken = {mark.level for low, high, mark in placed if low < right and left < high}
        level = next(level for level in count() if level not in taken)
        placed.append((left, right, Mark(label, time, x, leftwards, level)))
    return [mark for *_, mark in reversed(placed)]


def _peak(series: Series, figure: str) -> float:
    return max(filter(None, getattr(series, figure)), default=0.0)


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    unit: float = 10 ** floor(log10(value))
    return ceil(value / unit) * unit
