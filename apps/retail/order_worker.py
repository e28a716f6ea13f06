"""Takes orders from the head of the queue. A message stays there until it is done, or is a dead letter."""

import asyncio
import json
import os
import signal
from collections import Counter
from contextlib import suppress

from opentelemetry import propagate
from opentelemetry.trace import SpanKind

from retail import fulfilment
from shop import server, telemetry
from shop.database import Database
from shop.dependency import Unavailable
from shop.store import ORDER_QUEUE, Store
from shop.telemetry import log, tracer
from shop.upstream import Upstream

database, store = Database(), Store()
payment, inventory = Upstream("payment"), Upstream("inventory")
PER_SECOND = int(os.environ["ORDERS_PER_SECOND"])
MOST_ATTEMPTS = 3
DEAD_LETTERS = "orders:dead"
_CLAIM_SECONDS = 8
in_hand: set[str] = set()
attempts = Counter[str]()


class Refused(Exception):
    """Payment or inventory failed an order, which uses up one of its attempts."""


async def work() -> None:
    """At SIGTERM it finishes what it has begun, since a charge that is cut off might be made again."""
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    async with asyncio.TaskGroup() as tasks:
        while not stopping.is_set():
            try:
                head = await store.command("LRANGE", ORDER_QUEUE, 0, PER_SECOND + len(in_hand) - 1)
                for message in [one for one in dict.fromkeys(head) if one not in in_hand][:PER_SECOND]:
                    fields = json.loads(message)
                    tasks.create_task(_handle(message, fields["order"], fields))
                    in_hand.add(message)
            except (Unavailable, ValueError, KeyError, TypeError) as error:
                log.error("cannot go on with the queue: %s", telemetry.describe(error))
            await asyncio.sleep(1)


async def _handle(message: str, order: str, fields: dict[str, str]) -> None:
    with (
        tracer.start_as_current_span("process order", propagate.extract(fields), SpanKind.CONSUMER),
        suppress(Unavailable),
    ):
        try:
            # Another worker may be at the same message.
            if await store.command("SET", f"claim:{order}", 1, "NX", "EX", _CLAIM_SECONDS):
                try:
                    await _attempt(message, order)
                finally:
                    await store.command("DEL", f"claim:{order}")
        finally:
            in_hand.discard(message)


async def _attempt(message: str, order: str) -> None:
    try:
        await _advance(order)
    except Refused:
        attempts[message] += 1
        if attempts[message] < MOST_ATTEMPTS:
            return
        await store.command("RPUSH", DEAD_LETTERS, message)
        log.error("order %s is a dead letter after %d attempts", order, MOST_ATTEMPTS)
    attempts.pop(message, None)
    await store.command("LREM", ORDER_QUEUE, 1, message)


async def _advance(name: str) -> None:
    columns = "id, quantity, cents, country, gift, status"
    if not (found := await database.query(f"SELECT {columns} FROM orders WHERE id = $1", name)):
        log.warning("there is no order %s", name)
        return
    (order,) = found
    if order["status"] == "accepted":
        await _call(payment, "/charges", {"order": name, "cents": order["cents"], "key": name})
        await database.query("UPDATE orders SET status = 'paid' WHERE id = $1", name)
    if order["status"] in ("accepted", "paid"):
        await fulfilment.dispatch(order, lambda: _call(inventory, "/shipments", order))
        await database.query("UPDATE orders SET status = 'shipped' WHERE id = $1", name)
        log.info("order %s is done", name)


async def _call(service: Upstream, path: str, body: object) -> None:
    try:
        await service.call("POST", path, body)
    except Unavailable as error:
        if getattr(error.__cause__, "status", None) == 429:
            raise
        raise Refused from error


if __name__ == "__main__":
    telemetry.start()
    server.serve(task=work)
