"""The last time in a log. Logs show when a bundle was made even where no object changed at the time."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kubedrill.capture.exported.bundles.layouts import DUMPED_LOGS
from kubedrill.capture.exported.files import opened
from kubedrill.capture.exported.logs.entries import LogEntry
from kubedrill.capture.exported.logs.formats import DUMP_END
from kubedrill.capture.exported.logs.reading import parse_entry
from kubedrill.capture.exported.times import Clock
from kubedrill.formats.errors import BadInput

_TAIL_BYTES, _TAIL_LINES = 16 << 10, 100


def last_time(log: Path, clock: Clock) -> int:
    return max((_last_of(tail, clock) for tail in _tails(log)), default=0)


def _tails(log: Path) -> Iterator[Sequence[str]]:
    if log.name in DUMPED_LOGS:
        tail = deque[str](maxlen=_TAIL_LINES)
        with opened(log, errors="replace") as lines:
            for text in lines:
                tail.append(text)
                if DUMP_END.search(text):
                    yield tail
    elif log.suffix != ".gz":  # That one was rotated, so another is newer.
        with log.open("rb") as stream:
            stream.seek(start := max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
            yield stream.read().decode("utf-8-sig", "replace").splitlines()[bool(start) :]


def _last_of(tail: Sequence[str], clock: Clock) -> int:
    for text in reversed(tail):
        with suppress(ValueError, BadInput):  # A time with no zone is for the reader of logs to report.
            return clock.read(parse_entry(LogEntry(text)).time, "")
    return 0
