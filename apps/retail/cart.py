"""Shopping carts of one line each, and the quotes that wholesale customers save."""

import json

from aiohttp import web

from shop import server, telemetry
from shop.store import Store
from shop.upstream import Upstream

routes = web.RouteTableDef()
store, catalog = Store(), Upstream("catalog")
CART_SECONDS = 300
# Every product, in every quantity up to 500.
_SAVE_QUOTE = """
local lines = {}
for product = 1, 100 do
  local cents = tonumber(redis.call('GET', 'price:' .. product) or 0)
  for quantity = 1, 500 do
    lines[#lines + 1] = string.format('%4d %4d %10d', product, quantity, cents * quantity)
  end
end
return redis.call('SET', KEYS[1], table.concat(lines, '\\n'))
"""


@routes.post("/carts/{session}")
async def fill_cart(request: web.Request) -> web.Response:
    wanted = await request.json()
    product = await catalog.call("GET", f"/products/{int(wanted['product'])}")
    line = product | {"quantity": int(wanted["quantity"])}
    await store.command("SETEX", f"cart:{request.match_info['session']}", CART_SECONDS, json.dumps(line))
    return web.json_response(line)


@routes.delete("/carts/{session}")
async def take_cart(request: web.Request) -> web.Response:
    if not (line := await store.command("GETDEL", f"cart:{request.match_info['session']}")):
        raise web.HTTPConflict(text="the cart is empty")
    return web.json_response(text=line)


@routes.post("/quotes/{session}")
async def save_quote(request: web.Request) -> web.Response:
    await store.command("EVAL", _SAVE_QUOTE, 1, f"quote:{request.match_info['session']}")
    return web.json_response({"quote": request.match_info["session"]})


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
