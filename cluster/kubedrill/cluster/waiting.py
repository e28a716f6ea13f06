"""Waiting on a condition, with a deadline, and stoppably."""

import threading
import time
from collections.abc import Callable, Iterator

from kubedrill.formats.errors import KubedrillError, Stopped


def ticks(seconds: float, every: float, stop: threading.Event | None = None) -> Iterator[None]:
    """Yields at once, and then at intervals until `seconds` have passed."""
    deadline = time.monotonic() + seconds
    stop = stop or threading.Event()
    while not stop.is_set():
        last = time.monotonic() >= deadline
        yield
        if last:
            return
        stop.wait(every)
    raise Stopped


def until_clear(
    obstacle: Callable[[], str | None], seconds: float, stop: threading.Event | None = None
) -> None:
    """Waits until `obstacle` names none. Past the deadline, the one that it named last is the error."""
    reason = None
    for _ in ticks(seconds, 0.3, stop):
        if not (reason := obstacle()):
            return
    raise KubedrillError(f"after {seconds:.0f} s, {reason}")
