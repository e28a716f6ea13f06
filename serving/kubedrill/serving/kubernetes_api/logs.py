"""A snapshot's logs, by container. They may not fit in memory, so they are indexed on disk."""

import json
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kubedrill.formats.cluster_record import OUTPUT_FILE
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import service_of
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import FILES, NANO, Row
from kubedrill.serving.clock import ShiftedClock, nanoseconds
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.reading import attributes, readable, rows

FOREVER = 2**62
_RESOURCE = re.compile(rb"\t(\{'(?:service|k8s)\.[^\t\n]*'\})\t\t\t\t\{\}\t")  # That cell, as we write it.


class LogSource(NamedTuple):
    """Of a team's exported logs, any of these may be unknown, and is then empty."""

    namespace: str
    pod: str
    container: str
    service: str

    def is_of(self, pod: Json) -> bool:
        """A line that names only its service is shown for each of that service's pods."""
        metadata = pod["metadata"]
        owner = next((one["name"] for one in at(metadata, "ownerReferences", [])), "")
        workload = owner.removesuffix(f"-{at(metadata, 'labels.pod-template-hash')}")
        services = (metadata["name"], service_of(metadata), workload)
        named = self.pod == metadata["name"] if self.pod else (self.service or "unnamed") in services
        return named and self.namespace in ("", metadata.get("namespace"))


class LogStore:
    """Its times are in nanoseconds, and shifted."""

    def __init__(self, snapshot: Path, file: Path, clock: ShiftedClock) -> None:
        self.clock, self._snapshot, self._file = clock, snapshot, file
        self._sources: dict[LogSource, int] | None = None
        self._indexing, self._closed = threading.Lock(), False

    def close(self) -> None:
        self._closed = True
        with self._indexing:  # Nothing may write to the folder while it is being removed.
            pass

    def index_in_background(self) -> None:
        """Only a reader of logs waits for it, and hears of a table that is damaged."""

        def index() -> None:
            with suppress(BadInput):
                self.sources()

        threading.Thread(target=index, daemon=True).start()

    def writers(self) -> list[LogSource]:
        """From a search of the table's bytes, which is some twenty times as quick as the index."""
        cells = set[bytes]()
        if (path := self._snapshot / FILES["logs"]).exists():
            with path.open("rb") as stream:
                while chunk := stream.read(1 << 20) + stream.readline(1 << 20):
                    cells.update(_RESOURCE.findall(chunk))
        found = []
        for cell in sorted(cells):
            with suppress(ValueError, SyntaxError, AttributeError):  # It was part of a message.
                found.append(_source(cell.decode(), ""))
        return found

    def sources(self) -> dict[LogSource, int]:
        with self._indexing:
            if self._sources is None:
                self._sources = {} if self._closed else self._index()
            return self._sources

    def lines(
        self, sources: list[LogSource], start: int, end: int, tail: int | None = None
    ) -> Iterator[tuple[int, str]]:
        """From `start` up to but not including `end`."""
        numbers, shift = ",".join(str(self.sources()[source]) for source in sources), self.clock.offset * NANO
        chosen = (
            f"SELECT at, rowid AS place, text FROM lines WHERE source IN ({numbers}) AND at >= ? AND at < ?"
        )
        if tail is not None:
            chosen = f"SELECT * FROM ({chosen} ORDER BY at DESC, place DESC LIMIT {min(tail, FOREVER):d})"
        with closing(sqlite3.connect(self._file)) as database:
            for moment, _, text in database.execute(
                f"{chosen} ORDER BY at, place", (start - shift, end - shift)
            ):
                yield moment + shift, self.clock.line(text, moment)

    def _index(self) -> dict[LogSource, int]:
        sources: dict[LogSource, int] = {}
        exact = (self._snapshot / OUTPUT_FILE).exists()
        path, parse = (OUTPUT_FILE, _printed) if exact else (FILES["logs"], _rebuilt)

        def entries() -> Iterator[tuple[int, int, str]]:
            for row in rows(self._snapshot / path):
                if self._closed:
                    return
                source, text = parse(row)
                yield sources.setdefault(source, len(sources)), nanoseconds(row["Timestamp"]), text

        self._file.unlink(missing_ok=True)
        with readable(self._snapshot / path), closing(sqlite3.connect(self._file)) as database, database:
            database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
            database.execute("CREATE TABLE lines (source INTEGER, at INTEGER, text TEXT)")
            database.executemany("INSERT INTO lines VALUES (?, ?, ?)", entries())
            database.execute("CREATE INDEX by_source ON lines (source, at)")
        return sources


def _printed(row: Row) -> tuple[LogSource, str]:
    return LogSource(row["Namespace"], row["Pod"], row["Container"], ""), row["Line"]


def _rebuilt(row: Row) -> tuple[LogSource, str]:
    """The table has a line of JSON in pieces. Their order and the types of their values are lost."""
    fields = {"level": row["SeverityText"]} if row["SeverityText"] else {}
    fields |= {"message": row["Body"], **attributes(row["LogAttributes"])}
    fields |= {
        name: row[column] for name, column in (("trace_id", "TraceId"), ("span_id", "SpanId")) if row[column]
    }
    text = json.dumps(fields, ensure_ascii=False) if len(fields) > 1 else row["Body"]
    return _source(row["ResourceAttributes"], row["ServiceName"]), text.encode(errors="replace").decode()


@lru_cache(maxsize=4096)
def _source(cell: str, service: str) -> LogSource:
    resource = attributes(cell)
    namespace, pod, container = (resource.get(f"k8s.{part}.name", "") for part in LogSource._fields[:3])
    return LogSource(namespace, pod, container, service or resource.get("service.name", ""))
