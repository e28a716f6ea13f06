"""The shop's business figures. Like a dashboard, they look at the last few seconds alone."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from opentelemetry.metrics import Observation

from shop import server, telemetry
from shop.database import Database
from shop.dependency import Unavailable
from shop.store import ORDER_QUEUE, Store

database, store = Database(), Store()
figures: dict[str, int] = {}
_NAMES = ("placed", "late", "overcharged", "unrecorded", "queued", "dead")
_QUEUES = "return {redis.call('LLEN', KEYS[1]), redis.call('LLEN', KEYS[2])}"


def _observe(name: str, _options: object) -> Iterator[Observation]:
    if name in figures:
        yield Observation(figures[name])


async def count() -> None:
    for name in _NAMES:
        telemetry.meter.create_observable_gauge(f"orders.{name}", [partial(_observe, name)])
    while True:
        found: dict[str, int] = {}
        with suppress(Unavailable):
            found |= (await database.query("SELECT * FROM recent_figures"))[0]
        with suppress(Unavailable):
            found["queued"], found["dead"] = await store.command(
                "EVAL_RO", _QUEUES, 2, ORDER_QUEUE, "orders:dead"
            )
        figures.clear()
        figures.update(found)
        await asyncio.sleep(1)


if __name__ == "__main__":
    telemetry.start()
    server.serve(task=count)
