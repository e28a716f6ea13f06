"""Keeps incidents that share a machine from disturbing each other.

Starting and stopping pods is most of an incident's CPU time. Done all at once on two cores, it slows the
other shops' requests enough to page.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import ticks

_turn = threading.Lock()
_observed: set[str] = set()


@contextmanager
def turn_to_start(kube: Kube, stop: threading.Event) -> Iterator[int]:
    """One shop starts at a time, once the last one's pods have stopped. Yields how many may start at once."""
    for _ in ticks(float("inf"), 0.1, stop):
        if _turn.acquire(blocking=False):
            break
    try:
        for _ in ticks(15 if _observed else 0, 0.5, stop):
            leaving = kube.listing("Namespace", query={"fieldSelector": "status.phase=Terminating"})["items"]
            if not any(kube.items("Pod", namespace["metadata"]["name"]) for namespace in leaving):
                break
        yield 2 if _observed else 6
    finally:
        _turn.release()


@contextmanager
def under_observation(namespace: str) -> Iterator[None]:
    _observed.add(namespace)
    try:
        yield
    finally:
        _observed.discard(namespace)
