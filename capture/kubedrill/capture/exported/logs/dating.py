"""Gives each line of a file its time. One with none, as in a stack trace, takes that of the line above."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from kubedrill.capture.exported.lines import Line
from kubedrill.capture.exported.origins import Origin
from kubedrill.capture.exported.times import ISO, Clock
from kubedrill.capture.own import Scope

_MOST_WAITING = 10_000
_TIME = re.compile(ISO)
_UTC = Clock.of("UTC")

type Dated = Iterator[tuple[int, Line]]


@dataclass
class _Output:
    """Of one container, since the lines of several may alternate."""

    above: int | None = None
    waiting: list[Line] = field(default_factory=list)


class Dating:
    """`written_by` gives a time that a container's last line does not lie past. Only a bundle knows one."""

    def __init__(
        self, source: object, scope: Scope, clock: Clock, written_by: Callable[[Origin], int] | None
    ) -> None:
        self._name, self._scope, self._clock, self._written_by = str(source), scope, clock, written_by
        self._last = 0

    def dated(self, lines: Iterable[tuple[int, Line]]) -> Dated:
        outputs: dict[object, _Output] = defaultdict(_Output)
        origin, any_foreign = dict[str, str](), False
        for number, line in lines:
            if line.time is None and "pod" not in line.origin:
                line = line._replace(origin=origin | line.origin)
            origin = line.origin
            if self._scope.owns("log lines", origin.get("namespace")):
                yield from self._take(line, number, outputs[origin.get("pod"), origin.get("container")])
            else:
                any_foreign = True
        for output in outputs.values():
            yield from self._settle(output, None)
        if not (self._last or any_foreign or self._written_by):
            raise ValueError(
                "no line has a time such as 2025-03-01T14:30:00Z. It must be UTF-8 text or JSON. "
                "kubectl logs and stern add the time with --timestamps."
            )

    def _take(self, line: Line, number: int, output: _Output) -> Dated:
        where = f"{self._name}, line {number}" if number else self._name
        try:
            at = self._clock.read(line.time, where) if line.time else None
            if at is None and not self._written_by and (line.time == "" or output.above is None):
                raise ValueError("it has no time with a date, in a form that is known")
        except ValueError as error:
            self._scope.notes.add("log lines left out for want of a clear time", f"{where}: {error}")
            yield from self._settle(output, None)
            output.above = None
            return
        if at is not None:
            yield from self._settle(output, at)
            output.above = self._last = at
            yield at, line
        elif output.above is not None and self._last > self._scope.end:
            yield self._last, line
        else:
            output.waiting.append(line)
            if len(output.waiting) == _MOST_WAITING:
                yield from self._settle(output, None)
                output.above = None

    def _settle(self, output: _Output, following: int | None) -> Dated:
        """The waiting lines were written between the line above and the time that follows."""
        if not (lines := output.waiting):
            return
        output.waiting, end = [], self._scope.end
        if following is None:
            latest = self._written_by(lines[0].origin) if self._written_by else self._latest_in(lines)
        else:
            latest = following
        if latest > end and (output.above or 0) <= end:
            reason = "the next is later than --to" if following else "they may be later than --to"
            self._scope.notes.add(f"log lines with no time left out, since {reason}", count=len(lines))
        elif output.above is None and following is None:
            what = "log lines with no time, shown when their container ended, or else at --to"
            self._scope.notes.add(what, lines[0].origin.get("pod"), count=len(lines))
            yield from ((latest, line._replace(fields=line.fields | {"undated": "true"})) for line in lines)
        else:
            yield from ((output.above or latest, line) for line in lines)

    def _latest_in(self, lines: list[Line]) -> int:
        """Where no dated line follows, a time within the lines is all that can show them to be late."""
        latest = 0
        for text in (found for line in lines for found in _TIME.findall(line.fields["message"])):
            with suppress(ValueError):
                latest = max(latest, (self._clock if self._clock.zone else _UTC).read(text, ""))
        return latest
