"""Reads a snapshot's records for an overview. Tables are streamed, since one can be gigabytes long."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from kubedrill.formats.incident import Record
from kubedrill.formats.plan import Plan
from kubedrill.formats.snapshot import FILES, read_table

# A record that is not as expected is left out: an agent can still be tried on the rest.
ODD = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class PlayedWindow:
    """What is known of an incident that was played, beyond its snapshot. Times are seconds since 1970."""

    plan: Plan
    start: float
    fault: float
    end: float

    @classmethod
    def of(cls, record: Record) -> Self:
        window = record.window
        return cls(record.plan, window.start.timestamp(), window.fault.timestamp(), window.end.timestamp())


def rows(folder: Path, source: str) -> Iterator[dict[str, str]]:
    path = folder / FILES[source]
    return read_table(path) if path.is_file() else iter(())


def seconds(time: str) -> float:
    moment = datetime.fromisoformat(time)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
