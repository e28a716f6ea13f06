"""Ships paid orders. An order leaves the queue only once it has shipped, and shipping twice is harmless."""

import asyncio
import json
from itertools import count

from opentelemetry import propagate
from opentelemetry.trace import SpanKind
from prometheus_client import Counter

from shop import server, telemetry
from shop.database import Database
from shop.dependency import Unavailable
from shop.store import ORDER_QUEUE, Store
from shop.telemetry import log, tracer
from shop.upstream import Upstream

database, store, inventory = Database(), Store(), Upstream("inventory")
shipped = Counter("orders_shipped", "", registry=telemetry.metrics)
POLL_SECONDS = 1
SWEEP_EVERY = 5


async def work() -> None:
    for turn in count(1):
        try:
            for message in await store.command("LRANGE", ORDER_QUEUE, 0, 99):
                await _ship(message)
            if turn % SWEEP_EVERY == 0:
                await _sweep()
        except Unavailable as error:
            log.error("orders are waiting: %s", error)
        await asyncio.sleep(POLL_SECONDS)


async def _sweep() -> None:
    """The queue lives in memory, so a restart of Valkey drops the orders in it."""
    forgotten = "SELECT id FROM orders WHERE status = 'paid' AND placed < now() - interval '3 s' LIMIT 100"
    for order in await database.query(forgotten):
        await _ship(json.dumps({"order": order["id"]}))


async def _ship(message: str) -> None:
    fields = json.loads(message)
    with tracer.start_as_current_span("process order", propagate.extract(fields), SpanKind.CONSUMER):
        await inventory.call("POST", f"/shipments/{fields['order']}")
        await database.query("UPDATE orders SET status = 'shipped' WHERE id = $1", fields["order"])
        await store.command("LREM", ORDER_QUEUE, 1, message)
        shipped.inc()
        log.info("order %s shipped", fields["order"])


if __name__ == "__main__":
    telemetry.start()
    server.serve(task=work)
