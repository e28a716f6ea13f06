"""How long work tells its caller what it is doing."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

type Level = Literal["info", "success", "warning", "error"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProgressEvent:
    """`done` and `total` count incidents, trials or drills. `total` is 0 until it is known."""

    message: str
    level: Level = "info"
    done: int = 0
    total: int = 0

    def __str__(self) -> str:
        return self.message


class Reporter:
    """Passes each message to the caller's callback, with the count so far. With no callback, it is logged."""

    def __init__(self, callback: Callable[[ProgressEvent], object] | None = None) -> None:
        self._callback = callback
        self.done = self.total = 0

    def __call__(self, message: str, level: Level = "info") -> None:
        if self._callback:
            self._callback(ProgressEvent(message, level, self.done, self.total))
        else:
            _log.log(logging.WARNING if level in ("warning", "error") else logging.INFO, "%s", message)

    def advance(self) -> None:
        """Counts one more as done, with nothing to say of it."""
        self.done += 1
        if self._callback:
            self("")
