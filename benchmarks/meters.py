"""CPU and memory of the whole machine, which should have no other work."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


@contextmanager
def peak_memory() -> Iterator[Callable[[], float]]:
    """Gives the most GB by which the available memory has yet fallen since the block began."""
    readings, ended = [psutil.virtual_memory().available], threading.Event()

    def watch() -> None:
        while not ended.wait(1):
            readings.append(psutil.virtual_memory().available)

    threading.Thread(target=watch).start()
    try:
        yield lambda: (readings[0] - min(readings)) / 1e9
    finally:
        ended.set()
