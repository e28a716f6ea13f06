"""Prometheus's remote write, version 1. Unlike a backfill with promtool, it can say that a series ended."""

import struct
from collections.abc import Iterable, Iterator
from functools import lru_cache

from kubedrill.serving.metrics.series import SampledSeries

HEADERS = {"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy"}
_STALE = struct.pack("<Q", 0x7FF0000000000002)  # The NaN that marks an end.
_REQUEST_BYTES = 1 << 19


def requests(all_series: Iterable[SampledSeries]) -> Iterator[bytes]:
    message = bytearray()
    for series in all_series:
        message += _field(1, _time_series(series))
        if len(message) > _REQUEST_BYTES:
            yield _snappy(message)
            message.clear()
    if message:
        yield _snappy(message)


def _time_series(series: SampledSeries) -> bytes:
    labels = [
        _field(1, _field(1, name.encode()) + _field(2, value.encode(errors="replace")))
        for name, value in sorted(series.labels.items())
    ]
    packed = (struct.pack("<d", value) for value in series.values)
    samples = dict.fromkeys(series.ends, _STALE) | dict(zip(series.times, packed, strict=True))
    encoded = [_field(2, b"\x09%s\x10%s" % (samples[at], _varint(at))) for at in sorted(samples) if at > 0]
    return b"".join(labels + encoded)


def _field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


@lru_cache(maxsize=4096)  # Series share their times.
def _varint(number: int) -> bytes:
    digits = bytearray()
    while number > 0x7F:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(digits) + bytes([number])


def _snappy(message: bytearray) -> bytes:
    """One literal, which is valid and compresses nothing. It only crosses the loopback."""
    return _varint(len(message)) + b"\xfc" + struct.pack("<I", len(message) - 1) + message
