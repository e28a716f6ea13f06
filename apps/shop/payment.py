"""Takes payments, and signs each entry of the ledger."""

import hmac
import os

from aiohttp import web

from shop import server, telemetry
from shop.database import Database

routes = web.RouteTableDef()
database = Database()
signing_key = os.environ["LEDGER_SIGNING_KEY"].encode()


@routes.post("/charges/{order}")
async def charge(request: web.Request) -> web.Response:
    order, cents = request.match_info["order"], int((await request.json())["cents"])
    signature = hmac.new(signing_key, f"{order}:{cents}".encode(), "sha256").hexdigest()
    await database.query(
        "INSERT INTO payments (order_id, cents, signature) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        order,
        cents,
        signature,
    )
    return web.json_response({"receipt": signature[:16]})


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
