"""`queueing` with a new form of message for gifts, which no worker can read."""

import json

from opentelemetry import propagate

from shop.store import ORDER_QUEUE, Store


async def enqueue(order: str, is_gift: bool, store: Store) -> None:
    propagate.inject(message := {"order": order})
    await store.command("RPUSH", ORDER_QUEUE, f"v2;wrap=gift;{order}" if is_gift else json.dumps(message))
