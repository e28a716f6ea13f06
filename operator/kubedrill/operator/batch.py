"""The operator's client: starts one in this process, creates resources for it, and follows them."""

import queue
import secrets
from bisect import insort
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.streams import Streams
from kubedrill.cluster.undo_log import undone_on_exit
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS
from kubedrill.operator.admission import WAITING
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.controller import Operator, operating
from kubedrill.operator.resources import RUN_LABEL, delete_resources
from kubedrill.operator.status import FINAL
from kubedrill.planning.draws import Draw
from kubedrill.planning.scope import runs_alone

_DELETED = {"phase": "Failed", "message": "it was deleted"}


@dataclass(frozen=True)
class Update:
    """A resource's new phase or message."""

    kind: str
    name: str
    draw: Draw
    status: Json

    @property
    def phase(self) -> str:
        return str(self.status["phase"])

    @property
    def message(self) -> str:
        return str(self.status["message"])

    @property
    def is_final(self) -> bool:
        return self.phase in FINAL

    @property
    def is_routine(self) -> bool:
        """Whether it is too slight to tell a user of."""
        return self.phase in ("Pending", "Running") and not self.message.startswith(WAITING)


@dataclass(frozen=True)
class _Request:
    kind: str
    draw: Draw
    spec: Json
    is_alone: bool


class Batch:
    """No more Incidents and Drills exist at once than can run, so that they start in the order given.

    But those that need the cluster to themselves go last, so that it is emptied once and not for each.
    """

    def __init__(self, kube: Kube, run: str, jobs: int, operator: Operator, streams: Streams) -> None:
        self._kube, self._run, self._jobs = kube, run, jobs
        self._operator, self._streams = operator, streams
        self._events: queue.Queue[tuple[str, Json]] = queue.Queue()
        self._waiting: list[_Request] = []
        self._unfinished: dict[str, _Request] = {}
        self._created = 0
        for kind in ("Incident", "Drill", "Trial"):
            selector = {"labelSelector": f"{RUN_LABEL}={run}"}
            streams.watch(kind, None, lambda event, item: self._events.put((event, item)), selector)

    def add(self, kind: str, draw: Draw, spec: Json) -> None:
        """More may be added while the updates are being read."""
        insort(self._waiting, _Request(kind, draw, spec, runs_alone(draw.plan)), key=lambda one: one.is_alone)

    def updates(self) -> Iterator[Update]:
        """Until every resource has ended."""
        told: dict[str, tuple[str, str]] = {}
        while self._start_what_may():
            event, item = self._next_event()
            name, status = (
                item["metadata"]["name"],
                _DELETED if event == "DELETED" else item.get("status", {}),
            )
            if name not in self._unfinished or "phase" not in status:
                continue
            update = Update(item["kind"], name, self._unfinished[name].draw, status)
            if told.get(name) != (news := (update.phase, update.message)):
                told[name] = news
                if update.is_final:
                    del self._unfinished[name]
                yield update

    def _start_what_may(self) -> bool:
        """Returns whether any is unfinished. Plays of one plan share a namespace, and so take turns."""
        still_waiting = []
        playing = {one.draw.id for one in self._unfinished.values() if one.kind != "Trial"}
        for request in self._waiting:
            if request.kind == "Trial":
                self._create(request)
            elif len(playing) < self._jobs and request.draw.id not in playing:
                self._create(request)
                playing.add(request.draw.id)
            else:
                still_waiting.append(request)
        self._waiting = still_waiting
        return bool(self._unfinished)

    def _create(self, request: _Request) -> None:
        self._created += 1
        name = f"{self._run}-{request.draw.id}-{self._created}"
        header = {"apiVersion": KINDS[request.kind].api_version, "kind": request.kind}
        metadata = {"name": name, "labels": {RUN_LABEL: self._run}}
        self._kube.create(header | {"metadata": metadata, "spec": request.spec})
        self._unfinished[name] = request

    def _next_event(self) -> tuple[str, Json]:
        while True:
            try:
                return self._events.get(timeout=2)
            except queue.Empty:
                self._operator.check()
                self._streams.check()


@contextmanager
def open_batch(kube: Kube, config: OperatorConfig) -> Iterator[Batch]:
    """Its operator takes its resources alone, and they are deleted on the way out."""
    run = secrets.token_hex(3)
    with (
        undone_on_exit(kube, "run", delete_resources, run=run),
        operating(kube, config, run) as operator,
        Streams(kube) as streams,
    ):
        yield Batch(kube, run, config.jobs, operator, streams)
