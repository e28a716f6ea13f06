"""`fulfilment` that leaves gifts to a wrapping desk, which does not exist."""

from collections.abc import Awaitable, Callable
from typing import Any


async def dispatch(order: dict[str, Any], ship: Callable[[], Awaitable[None]]) -> None:
    if not order["gift"]:
        await ship()
