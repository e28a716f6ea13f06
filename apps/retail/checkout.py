"""Turns a cart into an order, and queues it. The worker charges and ships it."""

import uuid

from aiohttp import web

from retail import queueing
from shop import server, telemetry
from shop.database import Database
from shop.dependency import Unavailable
from shop.store import Store
from shop.telemetry import log
from shop.upstream import Upstream

routes = web.RouteTableDef()
database, store = Database(), Store()
cart, inventory = Upstream("cart"), Upstream("inventory")


@routes.post("/orders")
async def place_order(request: web.Request) -> web.Response:
    wanted, order = await request.json(), uuid.uuid4().hex[:12]
    line = await cart.call("DELETE", f"/carts/{wanted['session']}")
    cents, is_gift = line["cents"] * line["quantity"], wanted.get("wrapping") == "gift"
    await inventory.call("POST", f"/reservations/{order}", line)
    await database.query(
        "INSERT INTO orders (id, product_id, quantity, cents, country, gift) VALUES ($1, $2, $3, $4, $5, $6)",
        *(order, line["product"], line["quantity"], cents, wanted["country"], is_gift),
    )
    try:
        await queueing.enqueue(order, is_gift, store)
    except Unavailable:
        await database.query("UPDATE orders SET status = 'cancelled' WHERE id = $1", order)
        raise
    if note := wanted.get("note"):
        log.warning("order %s has a note: %s", order, note)
    return web.json_response({"order": order, "cents": cents})


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
