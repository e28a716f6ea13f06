"""Works on a few resources at once, in the order in which they came, and stops when told to."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

type Handle = Callable[[str, threading.Event], None]


class Workers:
    def __init__(self, handle: Handle, limit: int) -> None:
        self._handle = handle
        self._pool = ThreadPoolExecutor(limit)
        self._stops: dict[str, threading.Event] = {}
        self._again: set[str] = set()
        self._lock = threading.RLock()
        self._closed = False

    def take(self, name: str) -> None:
        """Work on a resource that is in hand already is followed by one more look at it."""
        with self._lock:
            if name in self._stops:
                self._again.add(name)
            elif not self._closed:
                self._stops[name] = threading.Event()
                self._pool.submit(self._work, name)

    def stop(self, name: str) -> None:
        with self._lock:
            if name in self._stops:
                self._stops[name].set()

    def stop_all(self) -> None:
        with self._lock:
            self._closed = True
            for name in self._stops:
                self.stop(name)

    def join(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _work(self, name: str) -> None:
        try:
            if not self._stops[name].is_set():
                self._handle(name, self._stops[name])
        finally:
            with self._lock:
                del self._stops[name]
                if name in self._again:
                    self._again.remove(name)
                    self.take(name)
