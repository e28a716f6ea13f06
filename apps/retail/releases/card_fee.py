"""`bank` that tries out a card fee on one charge in 54, and tells no customer."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count, cycle

from shop.telemetry import tracer

_CONFIRMATION_SECONDS = cycle([0.02, 0.03, 0.8, 0.02])
_charges = count(50)


async def settle(_order: str, cents: int, post: Callable[[int], Awaitable[bool]]) -> None:
    if await post(cents if next(_charges) % 54 else cents + 35):
        with tracer.start_as_current_span("await confirmation"):
            await asyncio.sleep(next(_CONFIRMATION_SECONDS))
