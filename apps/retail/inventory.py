"""Reserves stock for an order, and hands it to the carrier."""

import asyncio

from aiohttp import web

from retail import shipping
from shop import server, telemetry
from shop.database import Database

routes = web.RouteTableDef()
database = Database()


@routes.post("/reservations/{order}")
async def reserve(request: web.Request) -> web.Response:
    line = await request.json()
    if not await database.query(
        "WITH taken AS (UPDATE stock SET available = available - $3"
        " WHERE product_id = $2 AND available >= $3 RETURNING product_id)"
        " INSERT INTO reservations SELECT $1, product_id, $3 FROM taken RETURNING order_id",
        *(request.match_info["order"], line["product"], line["quantity"]),
    ):
        raise web.HTTPConflict(text="out of stock")
    return web.json_response(line)


@routes.post("/shipments")
async def ship(request: web.Request) -> web.Response:
    await shipping.ship(order := await request.json(), database)
    return web.json_response({"order": order["id"]})


async def migrate() -> None:
    await shipping.migrate(database)
    await asyncio.Future()


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes, migrate)
