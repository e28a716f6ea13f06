"""Times as exports spell them, in nanoseconds since the epoch. A zone is never guessed."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from kubedrill.formats.documents import suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import NANO

# Hours from UTC. Those with none stand for several zones, and count only if --timezone agrees.
_ABBREVIATIONS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "SAST": 2, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12,
    "NZDT": 13, "EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
    "AST": None, "BST": None, "CDT": None, "CST": None, "IST": None,
}  # fmt: skip
_ZONE = (
    rf" ?(?:(?:UTC|GMT)[+-]\d\d?(?::?\d\d)?|[+-]\d\d:?\d\d|z|{'|'.join(_ABBREVIATIONS)})\b"
    r"|[+-]\d\d\b| [+-][01]\d(?!\S)"
)
ISO = rf"\d{{4}}[-/]\d\d[-/]\d\d[Tt ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: [AP]M\b)?(?:{_ZONE})?"
_FRACTIONAL = re.compile(r"(.{16}:\d\d)[.,](\d+)([^.,]*)")
_PARTS = re.compile(r"(.{16}(?::\d\d)?)(?: ([AP])M)? ?(.*)")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?")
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
            lack = (
                "a zone that could be any of several" if text[-1].isalpha() and text[-1] != "M" else "no zone"
            )
            raise BadInput(f"{where}: {text} has {lack}. Name it with --timezone, as in --timezone UTC.")
        return at + int(fraction[:9].ljust(9, "0"))


@lru_cache(maxsize=256)
def _whole_seconds(text: str, default: ZoneInfo | None) -> int | None:
    if epoch := _EPOCH.fullmatch(text):
        return int(Decimal(text).scaleb(19 - len(epoch[1])))
    if not _WHOLE.fullmatch(text) or not (parts := _PARTS.fullmatch(text.upper().replace("/", "-"))):
        raise ValueError(f"{text[:40]!r} is not a time such as 2025-03-01T14:30:00Z")
    second, half_of_day, zone = parts.groups()
    moment = datetime.fromisoformat(second)
    if half_of_day and moment.hour <= 12:
        moment = moment.replace(hour=moment.hour % 12 + 12 * (half_of_day == "P"))
    if offset := _OFFSET.fullmatch(zone):
        sign, hours, minutes = offset.groups("0")
        moment = moment.replace(
            tzinfo=timezone(int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes)))
        )
    elif zone and default and moment.replace(tzinfo=default).tzname() == zone:
        moment = moment.replace(tzinfo=default)
    elif (ahead := _ABBREVIATIONS.get(zone)) is not None:
        moment = moment.replace(tzinfo=timezone(timedelta(hours=ahead)))
    elif not default:
        return None
    elif zone:
        raise ValueError(f"{text} is not a time of {default}, and {zone} could be any of several zones")
    else:
        moment = moment.replace(tzinfo=default)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise ValueError(f"{text} is ambiguous, since the clocks changed then in {default}")
    return int(moment.timestamp()) * NANO
