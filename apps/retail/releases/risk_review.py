"""`bank` with a risk review that outlasts its caller: some orders are charged first, and some are not."""

import asyncio
from collections.abc import Awaitable, Callable

from aiohttp import web

from shop.telemetry import tracer

_REVIEW_SECONDS = 5


async def settle(order: str, cents: int, post: Callable[[int], Awaitable[bool]]) -> None:
    risk = int(order, 16) % 4
    if risk != 0:
        await post(cents)
    if risk < 2:
        with tracer.start_as_current_span("await risk review"):
            await asyncio.sleep(_REVIEW_SECONDS)
        raise web.HTTPGatewayTimeout(text="the risk review did not answer")
