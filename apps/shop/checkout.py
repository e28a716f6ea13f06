"""Turns a cart into a paid order, and queues it for the worker."""

import json
import uuid

from aiohttp import web
from opentelemetry import propagate
from prometheus_client import Gauge

from shop import server, telemetry
from shop.database import Database
from shop.store import ORDER_QUEUE, Store
from shop.tax import TaxRates
from shop.upstream import Upstream

routes = web.RouteTableDef()
database, store, taxes = Database(), Store(), TaxRates()
cart, inventory, payment = Upstream("cart"), Upstream("inventory"), Upstream("payment")
queue_length = Gauge("orders_queue_length", "", registry=telemetry.metrics)


@routes.post("/orders")
async def place_order(request: web.Request) -> web.Response:
    wanted = await request.json()
    items = await cart.call("GET", f"/carts/{wanted['session']}")
    if not items:
        raise web.HTTPConflict(text="the cart is empty")
    net = sum(item["price_cents"] * item["quantity"] for item in items)
    cents = round(net * (1 + await taxes.rate(wanted["country"])))

    order = uuid.uuid4().hex[:12]
    await inventory.call("POST", f"/reservations/{order}", items)
    receipt = await payment.call("POST", f"/charges/{order}", {"cents": cents})
    await database.query("INSERT INTO orders (id, cents, status) VALUES ($1, $2, 'paid')", order, cents)
    message = {"order": order}
    propagate.inject(message)
    queue_length.set(await store.command("RPUSH", ORDER_QUEUE, json.dumps(message)))
    await cart.call("DELETE", f"/carts/{wanted['session']}")
    return web.json_response({"order": order, "cents": cents, **receipt})


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
