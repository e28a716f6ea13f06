"""What customers think of each product."""

from aiohttp import web

from shop import server, telemetry
from shop.database import Database

routes = web.RouteTableDef()
database = Database()


@routes.get(r"/reviews/{product:\d+}")
async def list_reviews(request: web.Request) -> web.Response:
    product = int(request.match_info["product"])
    return web.json_response(await database.query("SELECT stars FROM reviews WHERE product_id = $1", product))


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
