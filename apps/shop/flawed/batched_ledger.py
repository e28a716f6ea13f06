"""A payment service that gathers charges into batches, of a size that its traffic never reaches."""

import asyncio
from contextlib import suppress

from aiohttp import web

from shop import payment, server, telemetry
from shop.telemetry import tracer

routes = web.RouteTableDef()
batch = asyncio.Barrier(50)
LINGER_SECONDS = 2.5


@routes.post("/charges/{order}")
async def charge(request: web.Request) -> web.StreamResponse:
    with tracer.start_as_current_span("await ledger batch"), suppress(TimeoutError):
        await asyncio.wait_for(batch.wait(), LINGER_SECONDS)
    return await payment.charge(request)


if __name__ == "__main__":
    telemetry.start()
    server.serve(routes)
