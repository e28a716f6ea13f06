"""Follows an application's health from the page onwards, whatever the responder is doing."""

import threading
import time
from typing import Self

from kubedrill.cluster.health import named
from kubedrill.cluster.monitoring import Monitor
from kubedrill.formats.errors import KubedrillError


class HealthMonitor:
    def __init__(self, monitor: Monitor) -> None:
        self.well_since: float | None = None
        self.trouble = "it has just paged"
        self._monitor, self._ended = monitor, threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._follow, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def well_for(self, seconds: float) -> bool:
        since = self.well_since
        return since is not None and time.time() - since >= seconds

    def _follow(self) -> None:
        since = time.time()
        while not self._ended.wait(1):
            now = time.time()
            try:
                failure, pages = self._monitor.requests(since)["last_failure"], self._monitor.pages()
            except KubedrillError as error:
                failure, pages = str(error), []
            since = now
            if failure or pages:
                self.well_since = None
                self.trouble = "; ".join(filter(None, [named(pages) if pages else None, failure]))
            else:
                self.well_since = self.well_since or now
