"""The shop's business figures. Like a dashboard, they look at the last few seconds alone."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from shop import server, telemetry
from shop.database import Database
from shop.dependency import Unavailable
from shop.store import ORDER_QUEUE, Store

database, store = Database(), Store()
figures: dict[str, int] = {}
_NAMES = ("placed", "late", "overcharged", "unrecorded", "queued", "dead")
_QUEUES = "return {redis.call('LLEN', KEYS[1]), redis.call('LLEN', KEYS[2])}"


class Figures(Collector):
    """One that could not be counted is left out."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name in figures.keys() & _NAMES:
            yield GaugeMetricFamily(f"orders_{name}", "", figures[name])


async def count() -> None:
    telemetry.metrics.register(Figures())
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
