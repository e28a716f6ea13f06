"""Waiting on a condition, with a deadline, and stoppably."""

import os
import threading
import time
from collections.abc import Callable, Iterator

from kubedrill.formats.errors import BadInput, KubedrillError, Stopped

SLOWDOWN = "KUBEDRILL_SLOWDOWN"
_MOST_SLOWDOWN = 100


def stretched(deadline: float) -> float:
    """On a slow machine, things take longer to happen. How long something must last never changes."""
    text = os.environ.get(SLOWDOWN, "").strip() or "1"
    try:
        factor = float(text)
    except ValueError:
        factor = 0
    if not 1 <= factor <= _MOST_SLOWDOWN:
        raise BadInput(f"{SLOWDOWN} is a number from 1 to {_MOST_SLOWDOWN}, as in 2.5, and {text!r} is not")
    return deadline * factor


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
    reason, seconds = None, stretched(seconds)
    for _ in ticks(seconds, 0.3, stop):
        if not (reason := obstacle()):
            return
    raise KubedrillError(f"after {seconds:.0f} s, {reason}")
