"""The catalog's prices. Working one out is slow, so each is cached."""

from shop.database import Database
from shop.store import Store
from shop.telemetry import log


async def price(product: int, database: Database, store: Store) -> int:
    if cached := await store.command("GET", f"price:{product}"):
        return int(cached)
    log.info("the price of product %d is not cached", product)
    (found,) = await database.query("SELECT work_out_price($1) AS cents", product)
    await store.command("SET", f"price:{product}", found["cents"])
    return int(found["cents"])
