"""A catalog that has tidied its product page, and renamed a field that the cart reads."""

from aiohttp import web

from shop import catalog, server, telemetry

routes = web.RouteTableDef()
routes.get("/products")(catalog.list_products)


@routes.get(r"/products/{product:\d+}")
async def show_product(request: web.Request) -> web.Response:
    product = int(request.match_info["product"])
    (found,) = await catalog.database.query(
        "SELECT id, name, price_cents AS unit_price FROM products WHERE id = $1", product
    )
    return web.json_response(found | await catalog.inventory.call("GET", f"/stock/{product}"))


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
