"""Runs blocking work for kopf's handlers: a few pieces at once, in the order in which they came."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor


class Workers:
    def __init__(self, limit: int) -> None:
        self._pool = ThreadPoolExecutor(limit)
        self._stops: set[threading.Event] = set()
        self._lock = threading.RLock()
        self._closed = False

    def submit(self, work: Callable[[threading.Event], None], stop: threading.Event) -> Future[None]:
        """Work that is stopped before its turn is never begun."""
        with self._lock:
            if self._closed:
                (skipped := Future[None]()).set_result(None)
                return skipped
            self._stops.add(stop)
            future = self._pool.submit(lambda: None if stop.is_set() else work(stop))
        future.add_done_callback(lambda _: self._forget(stop))
        return future

    def stop_all(self) -> None:
        with self._lock:
            self._closed = True
            for stop in self._stops:
                stop.set()

    def join(self) -> None:
        self._pool.shutdown()

    def _forget(self, stop: threading.Event) -> None:
        with self._lock:
            self._stops.discard(stop)
