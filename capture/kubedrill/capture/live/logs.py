"""The logs that the kubelets still have: of each container, and of the one that it replaced."""

import io
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, NamedTuple

import urllib3

from kubedrill.capture.exported.lines import lines_of, parse_stamped
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.own import Scope
from kubedrill.capture.recorder import Container
from kubedrill.capture.spool import SpooledLine, in_order
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.cluster.waiting import ticks
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import NANO, Row, timestamp

_AT_ONCE = 4
_SLOW_START = 30 * NANO
_STATUS_LAG = 5
_CLOCK = Clock.of("UTC")


class _Log(NamedTuple):
    container: Container
    previous: bool
    began: int
    restarts: bool
    may_be_overtaken: bool

    def __str__(self) -> str:
        return f"{self.container.pod}/{self.container.name}{', previous' if self.previous else ''}"


class _Fetched(NamedTuple):
    content: IO[bytes]
    failure: str | None


def read_logs(kube: Kube, pods: list[Json], scope: Scope) -> Iterator[Row]:
    return in_order(
        _entries(kube, [log for pod in pods for log in _logs_of(pod, scope)], scope), scope.namespace
    )


def _logs_of(pod: Json, scope: Scope) -> Iterator[_Log]:
    metadata, status = pod["metadata"], pod.get("status", {})
    labels, alive = metadata.get("labels", {}), status.get("phase") in ("Pending", "Running")
    for sort in ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"):
        for one in status.get(sort, []):
            service = labels.get("app") or labels.get("app.kubernetes.io/name") or one["name"]
            container = Container(metadata["name"], one["name"], service)
            now, last = one.get("state", {}), one.get("lastState", {}).get("terminated")
            runs = {False: now.get("running") or now.get("terminated"), True: last}
            for previous, run in runs.items():
                if run and _time(run.get("finishedAt"), scope.end) >= scope.start:
                    began, newest = _time(run.get("startedAt"), scope.start), not (previous and runs[False])
                    yield _Log(container, previous, began, bool(last), bool(last) and newest and alive)
            kept = sum(map(bool, runs.values()))
            if last and one["restartCount"] >= kept and _time(last.get("startedAt"), 0) > scope.start:
                scope.notes.add(
                    "containers whose earlier runs have left no log", f"{container.pod}/{one['name']}"
                )


def _time(text: str | None, otherwise: int) -> int:
    """A container that never started has the time 0."""
    return (text and _CLOCK.read(text, "")) or otherwise


def _entries(kube: Kube, logs: list[_Log], scope: Scope) -> Iterator[SpooledLine]:
    since = {"sinceTime": f"{timestamp(scope.start)[:19].replace(' ', 'T')}Z"}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        ahead: deque[tuple[_Log, Future[_Fetched]]] = deque()
        for index, log in enumerate(logs, 1):
            ahead.append((log, pool.submit(_fetch_or_successor, kube, scope.namespace, log, since)))
            while len(ahead) > (_AT_ONCE if index < len(logs) else 0):
                done, fetched = ahead.popleft()
                yield from _read(kube, done, fetched.result(), scope)


def _fetch_or_successor(kube: Kube, namespace: str, log: _Log, query: dict[str, str]) -> _Fetched:
    """The kubelet drops a run when the next one ends, and serves that one once the pod's status has it."""
    for _ in ticks(_STATUS_LAG, 0.5):
        fetched = _fetch(kube, namespace, log, query)
        dropped = fetched.content.read(1).isalpha()  # The kubelet's excuse, where a time would be.
        fetched.content.seek(0)
        if not (dropped and log.may_be_overtaken):
            return fetched
        fetched.content.close()
        log = log._replace(previous=False)
    return _fetch(kube, namespace, log, query)


def _fetch(kube: Kube, namespace: str, log: _Log, query: dict[str, str]) -> _Fetched:
    """Into a file with no name, so that nothing unredacted can be left behind."""
    content, path = tempfile.TemporaryFile(), f"{path_of('Pod', namespace, log.container.pod)}/log"  # noqa: SIM115
    which = {"container": log.container.name, "previous": str(log.previous).lower(), "timestamps": "true"}
    failure = None
    try:
        shutil.copyfileobj(kube.open("GET", path, which | query), content, 1 << 20)
    except ApiError as error:
        failure = {403: "are forbidden", 400: "have gone", 404: "have gone"}.get(error.status, "did not come")
    except urllib3.exceptions.HTTPError:
        failure = "broke off"
    content.seek(0)
    return _Fetched(content, failure)


def _read(kube: Kube, log: _Log, fetched: _Fetched, scope: Scope) -> Iterator[SpooledLine]:
    if fetched.failure:
        scope.notes.add(f"logs that {fetched.failure}", log)
    first, origin = (
        None,
        {"namespace": scope.namespace, "pod": log.container.pod, "container": log.container.name},
    )
    with io.TextIOWrapper(fetched.content, "utf-8", "replace", newline="\n") as stream:
        for _, text in lines_of(stream, log, scope.notes):
            stamp, _, rest = text.partition(" ")
            try:
                at = _CLOCK.read(stamp, log)
            except ValueError:  # It is the kubelet that speaks.
                scope.notes.add("logs that have gone", log)
                continue
            first = first or at
            if scope.start <= at <= scope.end or (log.restarts and first > scope.end):
                yield at, log.container, parse_stamped(rest, stamp, origin).fields
    if first and log.restarts and first > scope.end:  # The kubelet has dropped the run that was asked for.
        scope.notes.add("logs past the window's end, of containers that restarted during the capture", log)
    elif first and first > max(scope.start, log.began) + _SLOW_START:
        with _fetch(kube, scope.namespace, log, {"limitBytes": "100"}).content as opening:
            stamp = opening.read().decode(errors="replace").partition(" ")[0]
        if stamp[:1].isdecimal() and _CLOCK.read(stamp, log) == first:
            scope.notes.add("logs that begin late, as when earlier lines were rotated away", log)
