"""A shift's transcript, and what all of its pages have cost."""

from pathlib import Path

from kubedrill.agent.attempt import FatalToRun
from kubedrill.formats.trial import Usage

_SUMMED = ("turns", "commands", "input_tokens", "cached_tokens", "output_tokens", "cost")


class ShiftJournal:
    def __init__(self, transcript: Path, max_cost: float | None) -> None:
        self._transcript, self._max_cost = transcript, max_cost
        self._usages: list[Usage] = []
        self.write(b"")

    def begin(self, heading: str) -> None:
        self._usages.append(Usage())
        self.write(f"\n=== {heading}\n".encode())

    def write(self, text: bytes) -> None:
        with self._transcript.open("ab") as stream:
            stream.write(text)

    def account(self, usage: Usage) -> None:
        self._usages[-1] = usage

    def require_funds(self) -> None:
        if self._max_cost is not None and (spent := self.usage.cost or 0) >= self._max_cost:
            raise FatalToRun(f"the shift has spent {spent:.4g}, and --max-cost is {self._max_cost:g}")

    @property
    def usage(self) -> Usage:
        """A page that the end of the shift cut short may have reported nothing."""
        known = {
            name: [v for one in self._usages if (v := getattr(one, name)) is not None] for name in _SUMMED
        }
        return Usage(
            seconds=round(sum(one.seconds for one in self._usages), 1),
            served_model=next((one.served_model for one in self._usages if one.served_model), None),
            **{name: sum(values) for name, values in known.items() if values},
        )
