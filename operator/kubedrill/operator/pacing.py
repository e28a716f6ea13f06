"""Keeps incidents that share a machine from disturbing each other, by playing them in waves.

Starting and stopping pods is most of an incident's CPU time, and on two cores it slows another shop's
requests enough to page. So a wave's shops start one after another, are observed together, and stop together.
Writing a snapshot is a smaller burst, which they also go through together.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kubedrill.cluster.waiting import ticks
from kubedrill.formats.errors import Stopped


class Waves:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._starting: list[str] = []
        self._observed: dict[str, int] = {}  # How often each has come to `together`.

    @contextmanager
    def starting(self, name: str, stop: threading.Event) -> Iterator[None]:
        """Waits for the last wave to end, and then for its turn in the next."""
        try:
            self._once(lambda: not self._observed, stop, lambda: self._starting.append(name))
            self._once(lambda: self._starting[0] == name, stop)
            yield
        finally:
            with self._lock, suppress(ValueError):
                self._starting.remove(name)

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

    def _once(
        self, holds: Callable[[], bool], stop: threading.Event, then: Callable[[], None] = lambda: None
    ) -> None:
        for _ in ticks(float("inf"), 0.1, stop):
            with self._lock:
                if holds():
                    then()
                    return


_on_this_machine = Waves()


def waves(one_machine: bool) -> Waves:
    """Where the nodes have cores of their own, each incident is a wave to itself."""
    return _on_this_machine if one_machine else Waves()
