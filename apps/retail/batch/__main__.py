"""Each task is a function. Most are sound, and nothing but its effect tells one that is not."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import asyncpg
from redis.asyncio import Redis

_MIGRATIONS = {
    "13": ("index orders by country", "CREATE INDEX orders_country ON orders (country, placed)"),
    "14": ("least privilege for invoices", "REVOKE INSERT, UPDATE ON invoices FROM shop"),
    "15": ("least privilege for fulfilment", "REVOKE INSERT ON shipments FROM shop"),
    "16": ("least privilege for orders", "REVOKE UPDATE ON orders FROM shop"),
    "17": ("least privilege for products", "REVOKE INSERT, DELETE ON products FROM shop"),
}
_LATELY_SHIPPED = "SELECT order_id FROM shipments WHERE at > now() - interval '5 s' ORDER BY at LIMIT 1"


async def _sql(statement: str, *values: object) -> Any:
    """A new pod's network policies take a moment to let it through."""
    while True:
        with suppress(OSError):
            connection = await asyncpg.connect(timeout=1, ssl=False)
            break
        await asyncio.sleep(0.5)
    try:
        return await connection.fetch(statement, *values)
    finally:
        await connection.close()


def _valkey() -> Any:
    return Redis(host=os.environ["VALKEY_HOST"], password=os.environ["VALKEY_PASSWORD"])


async def migrate(version: str) -> None:
    name, statement = _MIGRATIONS[version]
    await _sql("SELECT migrate($1, $2, $3)", int(version), name, statement)
    print(f"applied migration {version}: {name}")


async def export_sales() -> None:
    (found,) = await _sql("SELECT count(*) FROM orders WHERE status = 'shipped'")
    print(f"exported {found[0]} orders")


async def restore_counters(table: str) -> None:
    """Sets a table's numbering to where an old dump had it."""
    await _sql("SELECT setval(pg_get_serial_sequence($1, 'number'), 1201)", table)
    print(f"restored the counters of {table}")


async def publish_prices() -> None:
    """Approves a rise for a few products, and then passes it on."""
    changed = await _sql(
        "WITH changed AS (UPDATE products SET price_cents = price_cents + 50 WHERE id % 7 = 0 RETURNING *)"
        " INSERT INTO price_history SELECT id, price_cents FROM changed RETURNING product_id, cents"
    )
    await _valkey().mset({f"price:{product}": cents for product, cents in changed})
    print(f"refreshed {len(changed)} prices")


async def refresh_prices() -> None:
    """Leaves it to the catalog to work every price out again."""
    products = await _sql("SELECT id FROM products")
    await _valkey().delete(*(f"price:{product}" for (product,) in products))
    print(f"refreshed {len(products)} prices")


async def purge_keys() -> None:
    await _purge("DELETE FROM idempotency_keys WHERE at < now() - interval '25 s' RETURNING 1")


async def purge_drafts() -> None:
    """It takes any new order of three units for a draft."""
    await _purge("DELETE FROM orders WHERE quantity = 3 AND placed > now() - interval '5 s' RETURNING 1")


async def sweep_invoices() -> None:
    await _sweep(f"UPDATE orders SET status = status WHERE id = ({_LATELY_SHIPPED}) RETURNING 1")


async def sweep_receipts() -> None:
    """It takes an order's receipt for a charge that is still to be made."""
    charge = f"SELECT id, cents FROM orders WHERE id = ({_LATELY_SHIPPED})"
    await _sweep(f"INSERT INTO charges (order_id, cents) {charge} RETURNING 1")


async def sweep_shelves() -> None:
    """It takes a shipment out of stock, as its reservation already has."""
    taken = f"FROM reservations r WHERE order_id = ({_LATELY_SHIPPED}) AND r.product_id = stock.product_id"
    await _sweep(f"UPDATE stock SET available = available - quantity {taken} RETURNING 1")


async def _purge(statement: str) -> None:
    while True:
        with suppress(asyncpg.PostgresError, OSError):
            if rows := await _sql(statement):
                print(f"purged {len(rows)} rows")
        await asyncio.sleep(2)


async def _sweep(statement: str) -> None:
    while True:
        rows = []
        with suppress(asyncpg.PostgresError, OSError):
            if rows := await _sql(statement):
                print(f"swept {len(rows)} rows")
        await asyncio.sleep(27 if rows else 2)


_TASKS: list[Callable[..., Awaitable[None]]] = [
    *(migrate, export_sales, restore_counters, publish_prices, refresh_prices),
    *(purge_keys, purge_drafts, sweep_invoices, sweep_receipts, sweep_shelves),
]


async def main(name: str, *arguments: str) -> None:
    await {task.__name__.replace("_", "-"): task for task in _TASKS}[name](*arguments)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    asyncio.run(main(*sys.argv[1:]))
