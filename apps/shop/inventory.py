"""What is in stock, what is reserved for an order, and what has shipped."""

from aiohttp import web

from shop import server, telemetry
from shop.database import Database

routes = web.RouteTableDef()
database = Database()


@routes.get(r"/stock/{product:\d+}")
async def show_stock(request: web.Request) -> web.Response:
    product = int(request.match_info["product"])
    found = await database.query("SELECT available FROM stock WHERE product_id = $1", product)
    return web.json_response(found[0] if found else {"available": 0})


@routes.post("/reservations/{order}")
async def reserve(request: web.Request) -> web.Response:
    items = await request.json()
    reserved = await database.query(
        "WITH taken AS (UPDATE stock SET available = available - quantity"
        " FROM unnest($2::int[], $3::int[]) AS wanted (id, quantity)"
        " WHERE product_id = id AND available >= quantity RETURNING id, quantity)"
        " INSERT INTO reservations (order_id, product_id, quantity) SELECT $1, id, quantity FROM taken"
        " RETURNING product_id",
        request.match_info["order"],
        [item["product"] for item in items],
        [item["quantity"] for item in items],
    )
    if len(reserved) < len(items):
        raise web.HTTPConflict(text="out of stock")
    return web.json_response({"reserved": len(reserved)})


@routes.post("/shipments/{order}")
async def ship(request: web.Request) -> web.Response:
    shipped = await database.query(
        "UPDATE reservations SET shipped = true WHERE order_id = $1 RETURNING product_id",
        request.match_info["order"],
    )
    return web.json_response({"shipped": len(shipped)})


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
