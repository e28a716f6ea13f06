"""Times as exports spell them, in nanoseconds since the epoch. A zone is never guessed."""

import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from kubedrill.formats.documents import suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import NANO

_ZONE = r" ?(?:[Zz]|UTC|GMT|[+-]\d\d:?\d\d)\b|[+-]\d\d\b"
ISO = rf"\d{{4}}[-/]\d\d[-/]\d\d[Tt ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:{_ZONE})?"
_FRACTIONAL = re.compile(r"(.{16}:\d\d)[.,](\d+)([^.,]*)")
_PARTS = re.compile(r"(.{16}(?::\d\d)?) ?(.*)")
_WHOLE = re.compile(ISO)
# Seconds, milliseconds, microseconds or nanoseconds. Their lengths tell them apart from 2001 to 2286.
_EPOCH = re.compile(r"(\d{10}(?:\d{3}){0,3})(?:\.\d+)?")


@dataclass(frozen=True)
class Clock:
    zone: ZoneInfo | None

    @classmethod
    def of(cls, name: str | None) -> "Clock":
        if name is None:
            return cls(None)
        try:
            return cls(ZoneInfo("UTC" if name.strip().upper() == "UTC" else name.strip()))
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            near = suggestion(name, available_timezones())
            raise BadInput(f"{name} is not a zone such as UTC or Europe/Berlin.{near}") from error

    def read(self, time: object, where: object) -> int:
        """Raises ValueError for what is no time, or could be either of two. No zone is worth a stop."""
        text = str(time).strip()
        # Neighbouring lines of a log differ in the fraction alone.
        split = _FRACTIONAL.fullmatch(text)
        whole, fraction = (split[1] + split[3], split[2]) if split else (text, "")
        if (at := _whole_seconds(whole, self.zone)) is None:
            raise BadInput(f"{where}: {text} has no zone. Name it with --timezone, as in --timezone UTC.")
        return at + int(fraction[:9].ljust(9, "0"))


@lru_cache(maxsize=256)
def _whole_seconds(text: str, default: ZoneInfo | None) -> int | None:
    if epoch := _EPOCH.fullmatch(text):
        return int(Decimal(text).scaleb(19 - len(epoch[1])))
    if not _WHOLE.fullmatch(text) or not (parts := _PARTS.fullmatch(text.upper().replace("/", "-"))):
        raise ValueError(f"{text[:40]!r} is not a time such as 2025-03-01T14:30:00Z")
    second, zone = parts.groups()
    moment = datetime.fromisoformat(second + ("Z" if zone.isalpha() else zone))
    if not zone:
        if not default:
            return None
        moment = moment.replace(tzinfo=default)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise ValueError(f"{text} is ambiguous, since the clocks changed then in {default}")
    return int(moment.timestamp()) * NANO
