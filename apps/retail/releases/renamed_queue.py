"""`queueing` that has a new name for the queue, which no worker reads."""

import json

from opentelemetry import propagate

from shop.store import Store


async def enqueue(order: str, _is_gift: bool, store: Store) -> None:
    propagate.inject(message := {"order": order})
    await store.command("RPUSH", "orders:accepted", json.dumps(message))
