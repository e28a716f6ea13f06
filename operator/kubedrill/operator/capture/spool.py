"""Puts log lines from many sources in the order of time. No more than a few are in memory at once."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.snapshot import Row
from kubedrill.operator.capture.logs import line_row
from kubedrill.operator.capture.recorder import Container

type Entry = tuple[int, Container, dict[str, str]]


def in_order(entries: Iterable[Entry], namespace: str) -> Iterator[Row]:
    """SQLite sorts on disk, in a file that has no name and so cannot be left behind."""
    try:
        with closing(sqlite3.connect("")) as spool:
            spool.execute("create table log (time, line)")
            packed = ((at, marshal.dumps((*container, fields))) for at, container, fields in entries)
            spool.executemany("insert into log values (?, ?)", packed)
            for at, line in spool.execute("select time, line from log order by time, rowid"):
                pod, name, service, fields = marshal.loads(line)
                yield line_row(at, Container(pod, name, service), namespace, fields)
    except sqlite3.OperationalError as error:
        raise KubedrillError(f"cannot sort the logs: {error}. Set TMPDIR to a folder with room.") from error
