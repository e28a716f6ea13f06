"""Log files, as lines of the namespace and the window, each with its time and its service."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kubedrill.capture.exported.files import read_each
from kubedrill.capture.exported.lines import Line, parse_stamped
from kubedrill.capture.exported.logs.dating import Dating
from kubedrill.capture.exported.logs.entries import LogEntry, joined
from kubedrill.capture.exported.logs.formats import container_output, entries_of
from kubedrill.capture.exported.origins import Origin, origin_in_bundle, origin_on_node
from kubedrill.capture.exported.times import ISO, Clock
from kubedrill.capture.own import Scope
from kubedrill.capture.recorder import Container
from kubedrill.capture.spool import SpooledLine
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import service_of
from kubedrill.formats.object_files import files_in

_LEADING = re.compile(rf"\[?({ISO})\]?(?:\s|$)")


class LogFile(NamedTuple):
    """`origin` is what its path tells. For `written_by`, see `Dating`."""

    path: Path
    origin: Origin
    written_by: Callable[[Origin], int] | None = None


class LogReader:
    """`objects` are those of the manifests, whose pods tell the service and namespace of a pod's name."""

    def __init__(self, scope: Scope, clock: Clock, objects: Iterable[Json]) -> None:
        self._scope, self._clock = scope, clock
        self._pods: dict[str, Origin] = {}
        for metadata in (item["metadata"] for item in objects if item["kind"] == "Pod"):
            if (namespace := metadata.get("namespace") or scope.namespace) != scope.namespace:
                self._pods.setdefault(metadata["name"], {"namespace": namespace})
            else:
                service = metadata.get("labels") and service_of(metadata)
                self._pods[metadata["name"]] = {"service": service} if service else {}

    def read_paths(self, paths: Iterable[Path]) -> Iterator[SpooledLine]:
        paths = list(paths)
        strays = {file for path in paths for file in _beside_a_bundles_logs(path)}

        def read(path: Path) -> Iterator[SpooledLine]:
            if path in strays:
                raise ValueError("it is part of a bundle, and no pod's log. Give the folder to --bundle.")
            return self.read(LogFile(path, _origin_of(path)))

        return read_each(paths, read, "logs", self._scope.notes)

    def read(self, file: LogFile) -> Iterator[SpooledLine]:
        scope, stem = self._scope, file.path.name.partition(".")[0]
        if not scope.owns("log files", file.origin.get("namespace")):
            return
        entries = (container_output if file.origin else entries_of)(file.path, scope.notes)
        lines = (
            (entry.number, self._line(entry, file))
            for entry in joined(entries, file.path, scope.notes)
            if entry.text.strip() or entry.attributes
        )
        for at, line in Dating(file.path, scope, self._clock, file.written_by).dated(lines):
            if scope.covers("log lines", at):
                pod, container = line.origin.get("pod", ""), line.origin.get("container", "")
                service = line.origin.get("service") or self._pods.get(pod, {}).get("service")
                yield (
                    at,
                    Container(pod, container, service or container or _workload(pod) or stem),
                    line.fields,
                )

    def _line(self, entry: LogEntry, file: LogFile) -> Line:
        origin = entry.origin | file.origin
        if file.written_by:  # As in a live capture, the pod says which service it is, and not the program.
            known = self._pods.get(origin["pod"], {})
            origin["service"] = known.get("service") or origin["container"]
        line = parse_entry(entry._replace(origin=origin) if file.origin or file.written_by else entry)
        if "namespace" not in line.origin and "namespace" in (
            known := self._pods.get(line.origin.get("pod", ""), {})
        ):
            return line._replace(origin=line.origin | known)
        return line


def parse_entry(entry: LogEntry) -> Line:
    text, time = entry.text, entry.time
    if not time and (leading := _LEADING.match(text)):
        time, text = leading[1], text[leading.end() :]
    line = parse_stamped(text, time, entry.origin, entry.record)
    if not entry.attributes:
        return line
    # A record's own fields outrank the collector's, and those outrank a level that was read from text.
    is_text = line.fields["message"] == text.rstrip()
    fields = line.fields | entry.attributes if is_text else entry.attributes | line.fields
    return line._replace(fields=fields | {"message": line.fields["message"]})


def _origin_of(path: Path) -> Origin:
    spellings = (path.absolute().as_posix(), path.resolve().as_posix())
    return next(
        filter(None, (find(one) for one in spellings for find in (origin_in_bundle, origin_on_node))), {}
    )


def _beside_a_bundles_logs(path: Path) -> list[Path]:
    """These tell of the whole cluster, or are copies of logs without the namespace in their path."""
    of_pods = {file: bool(origin_in_bundle(file.resolve().as_posix())) for file in files_in(path)}
    return [file for file, of_a_pod in of_pods.items() if not of_a_pod] if any(of_pods.values()) else []


def _workload(pod: str) -> str:
    return re.sub(r"(?:-[a-z\d]{8,10})?-[a-z\d]{5}$|-\d+$", "", pod)
