"""Keeps incidents that share a machine from disturbing each other.

Starting and stopping pods is most of an incident's CPU time, so shops start one after another. Under kind's
nodes, which take much of two cores, even that slows another shop's requests enough to page. There a wave's
shops are observed together, captured together and stopped together, while none starts.
"""

import os
import statistics
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kubedrill.cluster.site import Site
from kubedrill.cluster.waiting import ticks
from kubedrill.formats.errors import KubedrillError, Stopped

_QUEUE_PER_CORE = 4
_RUNNABLE_PER_CORE, _RUNNABLE_WITH_ROOM_TO_SPARE = 3.5, 1.75
_LOAD_SAMPLES, _SAMPLE_SECONDS = 12, 0.05
_CALMING_SECONDS = 90
_MOST_SHOPS = 8  # The embedded cluster's two nodes hold 220 pods.


class Starved(KubedrillError):
    """The machine was too busy for what happened to say anything of the scenario or of the responder."""


class Pacer:
    """Applications start one after another. That is all that nodes with cores of their own need."""

    shares_machine = False

    def __init__(self) -> None:
        self.restarting = threading.Lock()  # Held by the one drill that may restart its workloads now.
        self._lock = threading.Lock()
        self._starting: list[str] = []
        self._observed: dict[str, int] = {}  # How often each of a wave has come to `together`.

    @contextmanager
    def starting(self, name: str, stop: threading.Event) -> Iterator[None]:
        """Waits for the last wave, if any, to end, and then for its turn."""
        try:
            self._once(lambda: not self._observed, stop, lambda: self._starting.append(name))
            self._once(lambda: self._starting[0] == name, stop)
            yield
        finally:
            with self._lock, suppress(ValueError):
                self._starting.remove(name)

    @contextmanager
    def observed(self, name: str, stop: threading.Event) -> Iterator[None]:
        yield

    def await_room(self, stop: threading.Event, *, to_spare: bool = True) -> None:
        """Comes before each workload of a starting shop."""

    def created(self, name: str) -> None:
        """Comes after the last workload of a starting shop, before they are ready."""

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Meanwhile `await_room` lets no workload start."""
        yield

    def together(self, name: str, stop: threading.Event) -> None:
        """Comes before and after a capture. Only a wave waits here."""

    def starved(self) -> bool:
        """Whether, over about the last minute, pods on this machine have mostly had to queue for a core."""
        return self.shares_machine and os.getloadavg()[0] > _QUEUE_PER_CORE * (os.cpu_count() or 1)

    @contextmanager
    def calmed(self, stop: threading.Event) -> Iterator[None]:
        """Keeps other shops from starting or restarting pods, and first gives the load time to fall."""
        with self.restarting, self.paused():
            for _ in ticks(_CALMING_SECONDS, 1, stop):
                if not self.starved():
                    break
            yield

    def _once(
        self, holds: Callable[[], bool], stop: threading.Event, then: Callable[[], None] = lambda: None
    ) -> None:
        for _ in ticks(float("inf"), 0.1, stop):
            with self._lock:
                if holds():
                    then()
                    return


class LoadPacer(Pacer):
    """A workload starts when the load is low. Cores differ too much to go by their number."""

    shares_machine = True

    def __init__(self, runnable: Callable[[], int]) -> None:
        super().__init__()
        self._runnable = runnable
        self._running: set[str] = set()  # Those whose workloads all exist.
        self._pause = threading.Lock()

    def await_room(self, stop: threading.Event, *, to_spare: bool = True) -> None:
        per_core = _RUNNABLE_WITH_ROOM_TO_SPARE if to_spare else _RUNNABLE_PER_CORE
        seen, room = deque[int](maxlen=_LOAD_SAMPLES), per_core * (os.cpu_count() or 1)
        for _ in ticks(float("inf"), _SAMPLE_SECONDS, stop):
            if self._pause.locked():
                continue
            seen.append(self._runnable())
            if not self._running or (len(seen) == seen.maxlen and statistics.mean(seen) <= room):
                return

    def created(self, name: str) -> None:
        """The next shop need not wait for this one's probes. The load says when there is room."""
        with self._lock:
            self._running.add(name)
            self._starting.remove(name)

    @contextmanager
    def starting(self, name: str, stop: threading.Event) -> Iterator[None]:
        try:
            with super().starting(name, stop):
                yield
        finally:
            self._running.discard(name)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._pause:
            yield

    @contextmanager
    def observed(self, name: str, stop: threading.Event) -> Iterator[None]:
        self._running.add(name)
        try:
            yield
        finally:
            self._running.discard(name)


class WavePacer(Pacer):
    """A wave of shops is observed, captured and stopped together, while no other starts."""

    shares_machine = True

    @contextmanager
    def observed(self, name: str, stop: threading.Event) -> Iterator[None]:
        """Waits for its wave to have started; and on the way out, unless it is stopped, to have ended."""
        self._once(lambda: not self._starting, stop, lambda: self._observed.update({name: 0}))
        try:
            yield
        finally:
            with self._lock:
                del self._observed[name]
            with suppress(Stopped):
                self._once(lambda: not self._observed, stop)

    def together(self, name: str, stop: threading.Event) -> None:
        """Waits until all that are still in its wave have come as far."""
        with self._lock:
            self._observed[name] += 1
        self._once(lambda: min(self._observed.values()) == self._observed[name], stop)


def _other_runnable_threads() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1


def pacer_for(site: Site) -> Pacer:
    """All incidents that one process plays on that cluster share it."""
    if not site.one_machine:
        return Pacer()
    return LoadPacer(_other_runnable_threads) if site.light_nodes else WavePacer()


def default_jobs(provider: str) -> int:
    """An incident mostly waits. It averages 0.4 cores, and kind's nodes leave room for few of them."""
    if provider != "embedded":
        return 2
    gibibytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return max(1, int(min(3 * len(os.sched_getaffinity(0)), gibibytes - 2, _MOST_SHOPS)))
