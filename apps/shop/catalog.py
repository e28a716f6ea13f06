"""Products and their prices."""

from aiohttp import web

from shop import server, telemetry
from shop.database import Database
from shop.upstream import Upstream

routes = web.RouteTableDef()
database, inventory = Database(), Upstream("inventory")


@routes.get("/products")
async def list_products(_: web.Request) -> web.Response:
    return web.json_response(
        await database.query("SELECT id, name, price_cents FROM products ORDER BY name LIMIT 20")
    )


@routes.get(r"/products/{product:\d+}")
async def show_product(request: web.Request) -> web.Response:
    product = int(request.match_info["product"])
    found = await database.query("SELECT id, name, price_cents FROM products WHERE id = $1", product)
    if not found:
        raise web.HTTPNotFound(text="no such product")
    return web.json_response(found[0] | await inventory.call("GET", f"/stock/{product}"))


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
