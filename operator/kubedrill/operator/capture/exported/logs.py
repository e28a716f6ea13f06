"""Exported logs, as rows in the order of time. No more than a few lines are in memory at once."""

import gzip
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.snapshot import Row
from kubedrill.operator.capture.exported.files import read_each
from kubedrill.operator.capture.exported.lines import Line, parse_line
from kubedrill.operator.capture.exported.times import Clock
from kubedrill.operator.capture.logs import line_row
from kubedrill.operator.capture.own import Scope
from kubedrill.operator.capture.recorder import Container

_LONGEST_LINE = 1 << 20
_MOST_UNDATED = 500


def read_logs(paths: Iterable[Path], scope: Scope, clock: Clock) -> Iterator[Row]:
    """SQLite sorts on disk, in a file that has no name and so cannot be left behind."""
    rows = read_each(paths, lambda path: _rows(path, scope, clock), "logs", scope.notes)
    try:
        with closing(sqlite3.connect("")) as spool:
            spool.execute("create table log (time, row)")
            spool.executemany(
                "insert into log values (?, ?)", ((r["Timestamp"], pickle.dumps(r)) for r in rows)
            )
            for (row,) in spool.execute("select row from log order by time, rowid"):
                yield pickle.loads(row)
    except sqlite3.OperationalError as error:
        raise KubedrillError(f"cannot sort the logs: {error}. Set TMPDIR to a folder with room.") from error


def _rows(path: Path, scope: Scope, clock: Clock) -> Iterator[Row]:
    for at, line in _dated(path, scope, clock):
        origin = line.origin
        if scope.covers("log lines", at) and scope.owns("log lines", origin.get("namespace")):
            service = origin.get("service") or origin.get("container") or path.name.partition(".")[0]
            container = Container(origin.get("pod", ""), origin.get("container", ""), service)
            yield line_row(at, container, scope.namespace, line.fields)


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
        number = 0
        while text := stream.readline(_LONGEST_LINE):
            number += 1
            if len(text) == _LONGEST_LINE and not text.endswith("\n"):
                # Not cut short, since half of a credential would not be recognised.
                scope.notes.add("log lines left out as over a million characters", f"{path}, line {number}")
                while text and not text.endswith("\n"):
                    text = stream.readline(_LONGEST_LINE)
            elif text.strip():
                yield number, text.rstrip()
