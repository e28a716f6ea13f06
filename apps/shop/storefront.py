"""The shop's public API, behind the gateway."""

import os

from aiohttp import web

from shop import server, telemetry
from shop.upstream import Upstream

routes = web.RouteTableDef()
catalog, cart, checkout = Upstream("catalog"), Upstream("cart"), Upstream("checkout")


@routes.get("/api/products")
async def list_products(_: web.Request) -> web.Response:
    return web.json_response({"products": await catalog.call("GET", "/products")})


@routes.get(r"/api/products/{product:\d+}")
async def show_product(request: web.Request) -> web.Response:
    return web.json_response(await catalog.call("GET", f"/products/{request.match_info['product']}"))


@routes.get("/api/cart")
async def show_cart(request: web.Request) -> web.Response:
    return web.json_response(await cart.call("GET", f"/carts/{_session(request)}"))


@routes.post("/api/cart")
async def add_to_cart(request: web.Request) -> web.Response:
    return web.json_response(await cart.call("POST", f"/carts/{_session(request)}", await request.json()))


@routes.post("/api/checkout")
async def check_out(request: web.Request) -> web.Response:
    order = {"session": _session(request), "country": (await request.json())["country"]}
    return web.json_response(await checkout.call("POST", "/orders", order))


if "REVIEWS_URL" in os.environ:
    reviews = Upstream("reviews")

    @routes.get(r"/api/reviews/{product:\d+}")
    async def list_reviews(request: web.Request) -> web.Response:
        return web.json_response(await reviews.call("GET", f"/reviews/{request.match_info['product']}"))


if "SEARCH_URL" in os.environ:
    search = Upstream("search")

    @routes.get(r"/api/search/{words:\w+}")
    async def find_products(request: web.Request) -> web.Response:
        return web.json_response(await search.call("GET", f"/matches/{request.match_info['words']}"))


def _session(request: web.Request) -> str:
    session = request.cookies.get("session", "")
    if not session.isalnum():
        raise web.HTTPUnauthorized(text="no session")
    return session


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
