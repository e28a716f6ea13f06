"""Charges customers through the bank. A key that it has seen lately is not charged again."""

import os

from aiohttp import web

from retail import bank
from shop import server, telemetry
from shop.database import Database
from shop.telemetry import log

routes = web.RouteTableDef()
database = Database()
KEY_SECONDS = float(os.environ["IDEMPOTENCY_KEY_SECONDS"])
CALLS_IN_FIVE_SECONDS = 50


@routes.post("/charges")
async def charge(request: web.Request) -> web.Response:
    wanted = await request.json()
    (load,) = await database.query("SELECT call_bank() AS calls")
    if load["calls"] > CALLS_IN_FIVE_SECONDS:
        log.warning("the bank refused the call: too many requests")
        raise web.HTTPTooManyRequests(text="the bank refused the call")

    async def post(cents: int) -> bool:
        return bool(
            await database.query(
                "INSERT INTO charges (order_id, cents) SELECT $1, $2 WHERE first_use($3, $4) RETURNING id",
                *(wanted["order"], cents, f"charge:{wanted['key']}", KEY_SECONDS),
            )
        )

    await bank.settle(wanted["order"], wanted["cents"], post)
    return web.json_response({"order": wanted["order"]})


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
