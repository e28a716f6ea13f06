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
from kubedrill.formats.errors import Stopped

_QUEUE_PER_CORE = 4
_LULL_PER_CORE = 1.75
_LULL_SAMPLES, _SAMPLE_SECONDS = 12, 0.05
_CALMING_SECONDS = 90


class Turns:
    def __init__(self) -> None:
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

    def await_room(self, stop: threading.Event) -> None:
        """Comes before each workload of a starting shop."""

    @contextmanager
    def hushed(self) -> Iterator[None]:
        """Meanwhile there is no room."""
        yield

    def together(self, name: str, stop: threading.Event) -> None:
        """Those that take turns wait for nobody."""

    def _once(
        self, holds: Callable[[], bool], stop: threading.Event, then: Callable[[], None] = lambda: None
    ) -> None:
        for _ in ticks(float("inf"), 0.1, stop):
            with self._lock:
                if holds():
                    then()
                    return


class Lulls(Turns):
    """A shop grows as the others leave it room. Cores differ too much in speed to count on them."""

    def __init__(self, runnable: Callable[[], int]) -> None:
        super().__init__()
        self._runnable = runnable
        self._running: set[str] = set()
        self._hush = threading.Lock()

    def await_room(self, stop: threading.Event) -> None:
        seen, room = deque[int](maxlen=_LULL_SAMPLES), _LULL_PER_CORE * (os.cpu_count() or 1)
        for _ in ticks(float("inf"), _SAMPLE_SECONDS, stop):
            if self._hush.locked():
                continue
            seen.append(self._runnable())
            if not self._running or (len(seen) == seen.maxlen and statistics.mean(seen) <= room):
                return

    @contextmanager
    def hushed(self) -> Iterator[None]:
        with self._hush:
            yield

    @contextmanager
    def observed(self, name: str, stop: threading.Event) -> Iterator[None]:
        self._running.add(name)
        try:
            yield
        finally:
            self._running.discard(name)


class Waves(Turns):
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


_lulls, _waves = Lulls(_other_runnable_threads), Waves()


def pace(site: Site) -> Turns:
    """Where the nodes have cores of their own, no incident waits for another."""
    if not site.one_machine:
        return Turns()
    return _lulls if site.light_nodes else _waves


def starved(site: Site) -> bool:
    """Whether, over about the last minute, pods on this machine have mostly had to queue for a core."""
    return site.one_machine and os.getloadavg()[0] > _QUEUE_PER_CORE * (os.cpu_count() or 1)


@contextmanager
def calmed(site: Site, stop: threading.Event) -> Iterator[None]:
    """Keeps other shops from growing, and first gives the load some time to fall."""
    with pace(site).hushed():
        for _ in ticks(_CALMING_SECONDS, 1, stop):
            if not starved(site):
                break
        yield
