"""Exported logs, as rows."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from kubedrill.capture.exported.files import read_each
from kubedrill.capture.exported.lines import Line, lines_of, parse_line
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.own import Scope
from kubedrill.capture.recorder import Container
from kubedrill.capture.spool import SpooledLine, in_order
from kubedrill.formats.snapshot import Row

_MOST_UNDATED = 500


def read_logs(paths: Iterable[Path], scope: Scope, clock: Clock) -> Iterator[Row]:
    entries = read_each(paths, lambda path: _entries(path, scope, clock), "logs", scope.notes)
    return in_order(entries, scope.namespace)


def _entries(path: Path, scope: Scope, clock: Clock) -> Iterator[SpooledLine]:
    stem = path.name.partition(".")[0]
    for at, line in _dated(path, scope, clock):
        origin = line.origin
        if scope.covers("log lines", at) and scope.owns("log lines", origin.get("namespace")):
            service = origin.get("service") or origin.get("container") or stem
            yield at, Container(origin.get("pod", ""), origin.get("container", ""), service), line.fields


def _dated(path: Path, scope: Scope, clock: Clock) -> Iterator[tuple[int, Line]]:
    """Lines with no time, such as a stack trace's, take that of the line above."""
    above: tuple[int, Line] | None = None
    undated: list[Line] = []
    any_dated = False

    def settle(next_time: int) -> Iterator[tuple[int, Line]]:
        if above and above[0] <= scope.end < next_time:
            scope.notes.add(
                "log lines with no time left out, since the next is later than --to", count=len(undated)
            )
        elif above:
            yield from ((above[0], line._replace(origin=above[1].origin | line.origin)) for line in undated)
        undated.clear()

    for number, text in _lines(path, scope):
        where = f"{path}, line {number}"
        try:
            line = parse_line(text)
            if line.time is None and above and len(undated) < _MOST_UNDATED:
                undated.append(line)
                continue
            if not line.time:
                raise ValueError("it has no time with a date, in a form that is known")
            at = clock.read(line.time, where)
        except ValueError as error:
            scope.notes.add("log lines left out for want of a clear time", f"{where}: {error}")
            yield from settle(0)
            above = None
            continue
        yield from settle(at)
        yield (above := (at, line))
        any_dated = True
    yield from settle(0)
    if not any_dated:
        raise ValueError(
            "no line has a time such as 2025-03-01T14:30:00Z. It must be UTF-8 text or JSON lines."
        )


def _lines(path: Path, scope: Scope) -> Iterator[tuple[int, str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
        yield from lines_of(stream, path, scope.notes)
