"""The bank's part in a charge. It posts the charge at once, and takes a while to confirm some."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import cycle

from shop.telemetry import tracer

_CONFIRMATION_SECONDS = cycle([0.02, 0.03, 0.8, 0.02])


async def settle(_order: str, cents: int, post: Callable[[int], Awaitable[bool]]) -> None:
    if await post(cents):
        with tracer.start_as_current_span("await confirmation"):
            await asyncio.sleep(next(_CONFIRMATION_SECONDS))
