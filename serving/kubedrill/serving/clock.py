"""Moves a snapshot's times forward, so that its capture falls on the moment at which serving began.

The offset never changes, so a time that was read once means the same in every later answer. The record ends
at the capture while real time goes on. So a question about "now" is answered for the capture.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from kubedrill.formats.snapshot import NANO

_CLOCK = r"\d\d:\d\d:\d\d"
# As Kubernetes, most libraries, nginx's error log, Redis, access logs and klog spell a time.
_SPELLINGS = {
    rf"\d{{4}}-\d\d-\d\dT{_CLOCK}": "%Y-%m-%dT%H:%M:%S",
    rf"\d{{4}}-\d\d-\d\d {_CLOCK}": "%Y-%m-%d %H:%M:%S",
    rf"\d{{4}}/\d\d/\d\d {_CLOCK}": "%Y/%m/%d %H:%M:%S",
    rf"\d\d [A-Z][a-z]{{2}} \d{{4}} {_CLOCK}": "%d %b %Y %H:%M:%S",
    rf"\d\d/[A-Z][a-z]{{2}}/\d{{4}}:{_CLOCK}": "%d/%b/%Y:%H:%M:%S",
}
_TIME = re.compile(rf"(?<!\d)(?:{'|'.join(f'({pattern})' for pattern in _SPELLINGS)})")
_KLOG = re.compile(rf"(?<=^[IWEF])\d{{4}} {_CLOCK}")
_EPOCH = re.compile(r"(?<![\w.])\d{10}(?=(?:\d{3}){0,3}\b)")
_OWN_TIME_SECONDS = 60


def nanoseconds(text: str) -> int:
    """Of a table's or an API's time, which is UTC if it names no zone. Raises ValueError."""
    moment = datetime.fromisoformat(text.strip())
    whole = int(moment.replace(microsecond=0, tzinfo=moment.tzinfo or UTC).timestamp())
    fraction = re.search(r"\.(\d{1,9})", text)
    return whole * NANO + (int(fraction[1].ljust(9, "0")) if fraction else 0)


def rfc3339(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(frozen=True)
class ShiftedClock:
    offset: int  # In whole seconds, since most of Kubernetes' times have no fraction.
    capture: float  # In seconds since the epoch, after the shift.

    @classmethod
    def ending(cls, captured: int, now: float) -> "ShiftedClock":
        offset = int((now - captured / NANO) // 1)
        return cls(offset, captured // 10**6 / 1000 + offset)

    def text(self, text: str) -> str:
        """With every date and time in it moved."""
        formats = list(_SPELLINGS.values())
        return _TIME.sub(
            lambda found: _moved(found[0], formats[(found.lastindex or 1) - 1], self.offset), text
        )

    def line(self, text: str, at: int) -> str:
        """Of a log, printed at `at` by the snapshot's time. A number is a time only if it is near to that."""

        def epoch(found: re.Match[str]) -> str:
            near = abs(int(found[0]) - at // NANO) <= _OWN_TIME_SECONDS
            return str(int(found[0]) + self.offset) if near else found[0]

        def klog(found: re.Match[str]) -> str:
            return _moved(rfc3339(at // NANO)[:4] + found[0], "%Y%m%d %H:%M:%S", self.offset)[4:]

        return _KLOG.sub(klog, _EPOCH.sub(epoch, self.text(text)))


@lru_cache(maxsize=4096)
def _moved(text: str, spelling: str, offset: int) -> str:
    with suppress(ValueError, OverflowError):
        moment = datetime.strptime(text, spelling)
        if 1970 < moment.year < 9999:  # The others stand for "never".
            return (moment + timedelta(seconds=offset)).strftime(spelling)
    return text
