"""Puts log lines from many sources in the order of time. No more than a few are in memory at once."""

import errno
import heapq
import marshal
import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import batched
from operator import itemgetter
from typing import IO

from kubedrill.capture.logs import line_row
from kubedrill.capture.recorder import Container
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.snapshot import Row

type SpooledLine = tuple[int, Container, dict[str, str]]
type _Packed = tuple[int, int, dict[str, str]]  # With the container's number.

_RUN_CHARACTERS = 16 << 20
_LINE_OVERHEAD = 300
_BLOCKS_IN_A_RUN = 1000
_TIME = itemgetter(0)


def in_order(entries: Iterable[SpooledLine], namespace: str) -> Iterator[Row]:
    """Merges sorted runs, which lie in a file that has no name and so cannot be left behind."""
    numbers: dict[Container, int] = {}
    try:
        with tempfile.TemporaryFile() as spool:
            runs = [_read(spool, _written(spool, run)) for run in _runs(entries, numbers)]
            containers = list(numbers)
            for at, number, fields in heapq.merge(*runs, key=_TIME):
                yield line_row(at, containers[number], namespace, fields)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise KubedrillError(f"cannot sort the logs: {error}. Set TMPDIR to a folder with room.") from error


def _runs(entries: Iterable[SpooledLine], numbers: dict[Container, int]) -> Iterator[list[_Packed]]:
    run, size = list[_Packed](), 0
    for at, container, fields in entries:
        run.append((at, numbers.setdefault(container, len(numbers)), fields))
        size += sum(map(len, fields.values())) + _LINE_OVERHEAD
        if size > _RUN_CHARACTERS:
            yield run
            run, size = [], 0
    yield run


def _written(spool: IO[bytes], run: list[_Packed]) -> list[tuple[int, int]]:
    """The size and the place of each block."""
    blocks = []
    for block in batched(sorted(run, key=_TIME), len(run) // _BLOCKS_IN_A_RUN + 1):
        place = spool.tell()
        blocks.append((spool.write(marshal.dumps(block)), place))
    spool.flush()
    return blocks


def _read(spool: IO[bytes], blocks: list[tuple[int, int]]) -> Iterator[_Packed]:
    for size, place in blocks:
        yield from marshal.loads(os.pread(spool.fileno(), size, place))
