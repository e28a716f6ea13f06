"""A catalog that keeps a picture for each product page that it serves, and never lets one go."""

from aiohttp import web

from shop import catalog, server, telemetry
from shop.telemetry import log

routes = web.RouteTableDef()
routes.get("/products")(catalog.list_products)
pictures: list[bytes] = []


@routes.get(r"/products/{product:\d+}")
async def show_product(request: web.Request) -> web.StreamResponse:
    pictures.append(b"\xff\xff\xff\xff" * 3000 * 3000)
    log.info("picture cache holds %d entries", len(pictures))
    return await catalog.show_product(request)


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
