"""The files of a snapshot, in ITBench's layout: their names, columns and spelling of times."""

import csv
import hashlib
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from kubedrill.formats import limits

FILES = {
    "objects": "k8s_objects_raw.tsv",
    "events": "k8s_events_raw.tsv",
    "logs": "otel_logs_raw.tsv",
    "traces": "otel_traces_raw.tsv",
}
STORES = "stores"  # These two are only in the snapshots of expert incidents.
HANDBOOK = "handbook.md"
TOPOLOGY = "topology.json"
# A snapshot that holds one of these would show an agent that the incident was staged.
MACHINERY_WORDS = ("kubedrill", "chaos", "kopf", "inject", "decoy")

LOG_COLUMNS = (
    "Timestamp", "TimestampTime", "TraceId", "SpanId", "TraceFlags", "SeverityText", "SeverityNumber",
    "ServiceName", "Body", "ResourceSchemaUrl", "ResourceAttributes", "ScopeSchemaUrl", "ScopeName",
    "ScopeVersion", "ScopeAttributes", "LogAttributes", "EventName",
)  # fmt: skip
TRACE_COLUMNS = (
    "Timestamp", "TraceId", "SpanId", "ParentSpanId", "TraceState", "SpanName", "SpanKind", "ServiceName",
    "ResourceAttributes", "ScopeName", "ScopeVersion", "SpanAttributes", "Duration", "StatusCode",
    "StatusMessage", "Events.Timestamp", "Events.Name", "Events.Attributes", "Links.TraceId", "Links.SpanId",
    "Links.TraceState", "Links.Attributes",
)  # fmt: skip
SERVICE_METRIC_COLUMNS = (
    "metric_name", "timestamp", "value", "service_name", "namespace", "bucket_le", "tags", "metric_type",
    "status_code",
)  # fmt: skip
POD_METRIC_COLUMNS = ("metric_name", "timestamp", "value", "pod_name", "namespace", "tags")

NANO = 10**9

type Row = Mapping[str, Any]

_UNSET: Row = {"TraceFlags": 0, "SeverityNumber": 0, "ScopeAttributes": {}}


def timestamp(nanoseconds: int) -> str:
    """UTC with no zone. Of fixed width, so that times compare as text."""
    seconds, fraction = divmod(nanoseconds, NANO)
    return f"{_second(seconds)}.{fraction:09d}"


@lru_cache(maxsize=256)
def _second(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Maps and lists become Python literals, as they are in ITBench's files."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(_line(columns))
        stream.writelines(_line(map(row.get, columns)) for row in rows)


def _line(cells: Iterable[object]) -> str:
    """As `csv.writer` would have it, which takes several times as long over a long cell."""
    texts = ["" if cell is None else str(cell) for cell in cells]
    quoted = [
        '"' + text.replace('"', '""') + '"'
        if text and ('"' in text or "\t" in text or "\n" in text or "\r" in text)
        else text
        for text in texts
    ]
    return "\t".join(quoted) + "\n"


def read_table(path: Path) -> Iterator[dict[str, str]]:
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        room = limits.ROW_CHARACTERS

        def lines() -> Iterator[str]:
            """A quoted field may span many lines, so the room is that of the whole row."""
            nonlocal room
            while line := stream.readline(room + 1):
                room -= len(line)
                if room < 0:
                    raise limits.past(path, f"a row is longer than {limits.ROW_CHARACTERS} characters")
                yield line

        for row in csv.DictReader(lines(), delimiter="\t", restval=""):
            room = limits.ROW_CHARACTERS
            yield row


def require_within_limits(snapshot: Path) -> None:
    """Opens no file, and so is quick at any size."""
    size = entries = 0
    for folder, folders, files in snapshot.walk():
        size += sum((folder / name).lstat().st_size for name in files)
        entries += len(folders) + len(files)
        limits.require_size(snapshot, size, limits.SNAPSHOT_BYTES)
        if entries > limits.SNAPSHOT_ENTRIES:
            raise limits.past(snapshot, f"it has more than {limits.SNAPSHOT_ENTRIES} files and folders")
        if len(folder.relative_to(snapshot).parts) > limits.SNAPSHOT_DEPTH:
            raise limits.too_deep(snapshot, limits.SNAPSHOT_DEPTH)


def file_sha256(path: Path) -> str:
    limits.require_size(path, path.stat().st_size, limits.SNAPSHOT_BYTES)
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def link_or_copy(source: Path | str, target: Path | str) -> None:
    """Leaves `target` readable by a sandbox's user, with no copy of gigabytes where a link will do."""
    mode = Path(source).stat().st_mode
    if mode & stat.S_IROTH and bool(mode & stat.S_IXUSR) == bool(mode & stat.S_IXOTH):
        with suppress(OSError):  # Another file system.
            return os.link(source, target)
    shutil.copy2(source, target)
    return Path(target).chmod(0o755 if mode & stat.S_IXUSR else 0o644)


def log_row(nanoseconds: int, body: str, **columns: object) -> Row:
    """A row of the table that objects, events and logs share."""
    time = timestamp(nanoseconds)
    return {**_UNSET, "Timestamp": time, "TimestampTime": time[:-10], "Body": body, **columns}
