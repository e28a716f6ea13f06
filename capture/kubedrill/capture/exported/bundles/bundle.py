"""One bundle: its objects, its pods' logs and its alerts, and whether it was made after the window."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kubedrill.capture.exported.alerts import Spell, spells_of_file
from kubedrill.capture.exported.bundles.layouts import DUMPED_LOGS, LAYOUTS
from kubedrill.capture.exported.bundles.objects import relevant, versions_in
from kubedrill.capture.exported.bundles.tails import last_time
from kubedrill.capture.exported.files import read_one
from kubedrill.capture.exported.logs.reading import LogFile, LogReader
from kubedrill.capture.exported.manifests import Version
from kubedrill.capture.exported.origins import Origin, origin_in_bundle
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.own import Scope
from kubedrill.capture.spool import SpooledLine
from kubedrill.formats.documents import Json, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import NANO, timestamp


class Bundle:
    """`name` is the path that was given, and `folder` holds its files."""

    def __init__(self, name: Path, folder: Path, scope: Scope, clock: Clock) -> None:
        self.name, self._scope, self._clock = name, scope, clock
        found = (file for file in sorted(folder.rglob("*")) if file.is_file() and not file.is_symlink())
        # With the folder's own name, which may be a part of the layout.
        self._files = {
            file: f"{folder.resolve().name}/{file.relative_to(folder).as_posix()}" for file in found
        }
        self._files = {file: path for file, path in self._files.items() if not file.name.startswith(".")}
        layout = next(
            (one for one in LAYOUTS.values() if any(map(one.sign.search, self._files.values()))), None
        )
        if not layout:
            raise BadInput(
                f"{name} holds no bundle of {' or '.join(LAYOUTS)}. Make one with `kubectl cluster-info dump "
                f"--namespaces {scope.namespace} --output-directory DIR`, or use --logs and --after."
            )
        self._alerts = [
            file for file, path in self._files.items() if any(one.search(path) for one in layout.alerts)
        ]
        self._namespaces: set[str] = set()
        met: list[Version] = []
        for file, path in self._files.items():
            if where := next(filter(None, (one.search(path) for one in layout.objects)), None):
                self._namespaces.add(namespace := where.groupdict().get("namespace", ""))
                if scope.owns("files of objects", namespace):
                    read = partial(versions_in, clock=clock)
                    met += read_one(file, read, "manifests", scope.notes, named=False)
        self.met: list[Json] = [one.item for one in met]
        self.versions = relevant(met, scope.namespace)
        self._pods = {
            item["metadata"]["name"]: item
            for item in (one.item for one in self.versions)
            if item["kind"] == "Pod"
        }
        self._logs = dict(self._log_files())
        self._require_namespace()
        last = max([0, *(one.touched for one in met), *(last_time(log, clock) for log in self._logs)])
        self.late = last >= scope.end
        if self.late:
            scope.notes.say(
                f"{name} was made after --to: it holds the time {timestamp(last)[:19]} UTC. "
                "If the repair had not begun by then, choose a later --to, and less is left out"
            )

    def alerts(self) -> Iterator[Spell]:
        read = partial(spells_of_file, scope=self._scope, clock=self._clock)
        for path in self._alerts:
            yield from read_one(path, read, "alerts", self._scope.notes, named=False)

    def log_lines(self, reader: LogReader) -> Iterator[SpooledLine]:
        def read(path: Path) -> Iterator[SpooledLine]:
            written_by = partial(self._written_by, previous="previous" in path.name.rpartition("-")[2])
            return reader.read(LogFile(path, self._logs[path], written_by))

        for path in self._logs:
            yield from read_one(path, read, "logs", self._scope.notes, named=False)

    def _log_files(self) -> Iterator[tuple[Path, Origin]]:
        homes: dict[str, list[str]] = defaultdict(list)
        for metadata in (item["metadata"] for item in self.met if item["kind"] == "Pod"):
            homes[metadata["name"]].append(metadata.get("namespace", ""))
        origins = {file: origin_in_bundle(path) for file, path in self._files.items()}
        filed = {(one["pod"], one["container"]) for one in origins.values() if one}
        for file, origin in origins.items():
            if file.name in DUMPED_LOGS:  # Its own headings say whose each part is.
                yield file, {}
            elif origin and not file.name.endswith("-errors.log"):
                if not _is_a_copy(file):
                    yield file, origin
            elif file.suffix == ".log":
                # Older releases of troubleshoot.sh file a log as COLLECTOR/POD/CONTAINER.log alone.
                pod, container = file.parent.name, file.stem.removesuffix("-previous")
                if (pod, container) in filed:
                    continue
                if len(set(homes[pod])) == 1:
                    yield file, {"namespace": homes[pod][0], "pod": pod, "container": container}
                else:
                    self._scope.notes.add("logs in the bundle left out as of no known pod", self._files[file])

    def _require_namespace(self) -> None:
        namespaces = self._namespaces | {item["metadata"].get("namespace", "") for item in self.met}
        for file, origin in self._logs.items():
            namespaces.add(
                origin.get("namespace", file.parent.parent.name if file.name == "logs.txt" else "")
            )
        if (wanted := self._scope.namespace) not in namespaces:
            listed = ", ".join(sorted(namespaces - {""})[:20]) or "none"
            hint = suggestion(wanted, namespaces)
            raise BadInput(f"{self.name} has nothing of the namespace {wanted}. It has: {listed}.{hint}")

    def _written_by(self, origin: Origin, *, previous: bool) -> int:
        """When the container ended. For one that still ran, it is when the bundle was made."""
        status = self._pods.get(origin["pod"], {}).get("status") or {}
        statuses = [*(status.get("initContainerStatuses") or []), *(status.get("containerStatuses") or [])]
        one: Json = next((one for one in statuses if one.get("name") == origin["container"]), {})
        state = one.get("state") or {}
        run = ((one.get("lastState") or {}) if previous or "waiting" in state else state).get(
            "terminated"
        ) or {}
        end = self._scope.end
        if (
            run.get("finishedAt")
            and 0 < (ended := self._clock.read(run["finishedAt"], self.name)) <= end - NANO
        ):
            return ended
        return end + self.late


def _is_a_copy(log: Path) -> bool:
    """The kubelet compresses a rotated log beside itself, and gives a waiting container's last run twice."""
    if log.suffix == ".gz":
        return log.with_suffix("").exists()
    current = log.with_name(log.name.replace("-previous.", ".").replace("previous.", "current."))
    return current != log and current.exists() and filecmp.cmp(log, current, shallow=False)
