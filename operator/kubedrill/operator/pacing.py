"""Keeps incidents that share a machine from disturbing each other.

Starting and stopping pods is most of an incident's CPU time. Done all at once on two cores, it slows the
other shops' requests enough to page.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.ownership import INCIDENTS
from kubedrill.cluster.site import Site
from kubedrill.cluster.waiting import ticks

_turn = threading.Lock()
_observed: set[str] = set()
_ALL_AT_ONCE = 6


@contextmanager
def turn_to_start(kube: Kube, site: Site, stop: threading.Event) -> Iterator[int]:
    """One shop starts at a time, once the last one's pods have stopped. Yields how many may start at once."""
    if not site.one_machine:
        yield _ALL_AT_ONCE
        return
    for _ in ticks(float("inf"), 0.1, stop):
        if _turn.acquire(blocking=False):
            break
    try:
        for _ in ticks(15 if _observed else 0, 0.5, stop):
            if not _stopping(kube):
                break
        yield 2 if _observed else _ALL_AT_ONCE
    finally:
        _turn.release()


@contextmanager
def under_observation(namespace: str) -> Iterator[None]:
    _observed.add(namespace)
    try:
        yield
    finally:
        _observed.discard(namespace)


def _stopping(kube: Kube) -> bool:
    for namespace in kube.items("Namespace", labels=INCIDENTS):
        # Our access to a namespace that is being deleted ends after its pods have.
        with suppress(ApiError):
            if namespace["status"]["phase"] == "Terminating" and kube.items(
                "Pod", namespace["metadata"]["name"]
            ):
                return True
    return False
