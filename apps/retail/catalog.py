"""Products and their prices."""

import asyncio
from contextlib import suppress

from aiohttp import web

from retail import pricing
from shop import server, telemetry
from shop.database import Database
from shop.dependency import Unavailable
from shop.store import Store
from shop.telemetry import log

routes = web.RouteTableDef()
database, store = Database(), Store()


@routes.get(r"/products/{product:\d+}")
async def show_product(request: web.Request) -> web.Response:
    product = int(request.match_info["product"])
    return web.json_response({"product": product, "cents": await pricing.price(product, database, store)})


async def publish_first_prices() -> None:
    """Once in the shop's life. After that, prices reach the cache as they are changed or asked for."""
    while True:
        with suppress(Unavailable):
            if not await database.query("SELECT 1 FROM launches"):
                prices = await database.query("SELECT id, price_cents FROM products")
                await store.command(
                    "MSET", *(x for p in prices for x in (f"price:{p['id']}", p["price_cents"]))
                )
                await database.query("INSERT INTO launches DEFAULT VALUES")
                log.info("published %d prices", len(prices))
            await asyncio.Future()
        await asyncio.sleep(0.5)


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes, publish_first_prices)
