"""How the worker has a paid order shipped."""

from collections.abc import Awaitable, Callable
from typing import Any


async def dispatch(_order: dict[str, Any], ship: Callable[[], Awaitable[None]]) -> None:
    await ship()
