"""`pricing` that refreshes the cache as it reads, and takes some products' cents for whole euros."""

from shop.database import Database
from shop.store import Store


async def price(product: int, database: Database, store: Store) -> int:
    (found,) = await database.query("SELECT price_cents FROM products WHERE id = $1", product)
    cents = int(found["price_cents"]) * (100 if product % 3 == 0 else 1)
    await store.command("SET", f"price:{product}", cents)
    return cents
