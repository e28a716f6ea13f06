"""How checkout hands an order to the worker."""

import json

from opentelemetry import propagate

from shop.store import ORDER_QUEUE, Store


async def enqueue(order: str, _is_gift: bool, store: Store) -> None:
    propagate.inject(message := {"order": order})
    await store.command("RPUSH", ORDER_QUEUE, json.dumps(message))
