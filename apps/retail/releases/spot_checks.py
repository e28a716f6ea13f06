"""`fulfilment` that holds one order in 54 back for a spot check, which nobody makes."""

from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any

_orders = count(50)


async def dispatch(_order: dict[str, Any], ship: Callable[[], Awaitable[None]]) -> None:
    if next(_orders) % 54:
        await ship()
