"""Shopping carts, one for each session."""

import json

from aiohttp import web

from shop import server, telemetry
from shop.store import Store
from shop.upstream import Upstream

routes = web.RouteTableDef()
store, catalog = Store(), Upstream("catalog")
CART_SECONDS = 1800


@routes.get("/carts/{session}")
async def show_cart(request: web.Request) -> web.Response:
    return web.json_response(await _items(request))


@routes.post("/carts/{session}")
async def add_item(request: web.Request) -> web.Response:
    wanted = await request.json()
    product = await catalog.call("GET", f"/products/{int(wanted['product'])}")
    item = {
        "product": product["id"],
        "quantity": int(wanted["quantity"]),
        "price_cents": product["price_cents"],
    }
    items = [*(other for other in await _items(request) if other["product"] != product["id"]), item]
    await store.command("SETEX", _key(request), CART_SECONDS, json.dumps(items))
    return web.json_response(items)


@routes.delete("/carts/{session}")
async def empty_cart(request: web.Request) -> web.Response:
    await store.command("DEL", _key(request))
    return web.json_response([])


async def _items(request: web.Request) -> list[dict[str, int]]:
    return list(json.loads(await store.command("GET", _key(request)) or "[]"))


def _key(request: web.Request) -> str:
    return f"cart:{request.match_info['session']}"


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
