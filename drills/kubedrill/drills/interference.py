"""How a responder's own tools fail it, in the later stages of a shift. In a drill they never do."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle

from kubedrill.drills.calls import RequestTarget
from kubedrill.formats.shift import Pressure


@dataclass
class Interference:
    """Every second call of a kind fails, so that no fact is out of reach and no repair is impossible."""

    pressures: set[Pressure] = field(default_factory=set)
    _logs: Iterator[bool] = field(default_factory=lambda: cycle([True, False]))
    _writes: Iterator[bool] = field(default_factory=lambda: cycle([True, False]))

    @property
    def hides_metrics(self) -> bool:
        return "missing-telemetry" in self.pressures

    def hides_logs(self, target: str) -> bool:
        return self.hides_metrics and RequestTarget.of(target).part == "log" and next(self._logs)

    def times_out(self, method: str, status: int) -> bool:
        """Of a call that the API has carried out."""
        wrote = method in ("POST", "PUT", "PATCH", "DELETE") and 200 <= status < 300
        return "api-timeouts" in self.pressures and wrote and next(self._writes)
