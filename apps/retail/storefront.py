"""The shop's public API, behind the gateway."""

from aiohttp import web

from shop import server, telemetry
from shop.upstream import Upstream

routes = web.RouteTableDef()
catalog, cart, checkout = Upstream("catalog"), Upstream("cart"), Upstream("checkout")


@routes.get(r"/api/products/{product:\d+}")
async def show_product(request: web.Request) -> web.Response:
    return web.json_response(await catalog.call("GET", f"/products/{request.match_info['product']}"))


@routes.post("/api/cart")
async def fill_cart(request: web.Request) -> web.Response:
    return web.json_response(await cart.call("POST", f"/carts/{_session(request)}", await request.json()))


@routes.post("/api/quotes")
async def save_quote(request: web.Request) -> web.Response:
    return web.json_response(await cart.call("POST", f"/quotes/{_session(request)}"))


@routes.post("/api/checkout")
async def check_out(request: web.Request) -> web.Response:
    order = await request.json() | {"session": _session(request)}
    return web.json_response(await checkout.call("POST", "/orders", order))


def _session(request: web.Request) -> str:
    session = request.cookies.get("session", "")
    if not session.isalnum():
        raise web.HTTPUnauthorized(text="no session")
    return session


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
