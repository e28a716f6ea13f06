"""Finds products by a part of their name."""

from aiohttp import web

from shop import server, telemetry
from shop.database import Database

routes = web.RouteTableDef()
database = Database()


@routes.get("/matches/{words}")
async def find(request: web.Request) -> web.Response:
    statement = "SELECT id, name FROM products WHERE strpos(name, $1) > 0 LIMIT 10"
    return web.json_response(await database.query(statement, request.match_info["words"]))


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
