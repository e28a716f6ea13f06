"""The HTTP server of every service: traced routes, probes and the metrics page."""

import asyncio
import gc
import os
import time
from collections.abc import Callable, Coroutine, Iterable

from aiohttp import web
from aiohttp.typedefs import Handler
from opentelemetry import propagate
from opentelemetry.trace import SpanKind, StatusCode
from prometheus_client import generate_latest

from shop import telemetry
from shop.dependency import Unavailable
from shop.telemetry import log, tracer

_UNTRACED = ("/healthz", "/readyz", "/metrics")


def serve(
    routes: Iterable[web.AbstractRouteDef] = (), task: Callable[[], Coroutine[None, None, None]] | None = None
) -> None:
    """Serves until SIGTERM, or until `task` fails."""
    gc.freeze()
    gc.enable()
    app = web.Application(middlewares=[_observe])
    app.add_routes(
        [*routes, web.get("/healthz", _ok), web.get("/readyz", _ok), web.get("/metrics", _metrics)]
    )
    port = int(os.environ.get("PORT", "8080"))

    async def run() -> None:
        runner = web.AppRunner(
            app, access_log=None, handle_signals=True, keepalive_timeout=3, shutdown_timeout=3
        )
        await runner.setup()
        await web.TCPSite(runner, "0.0.0.0", port).start()
        log.info("version %s is listening on port %d", os.environ["APP_VERSION"], port)
        try:
            await (task() if task else asyncio.Future())
        finally:
            log.info("shutting down")
            await runner.cleanup()

    try:
        asyncio.run(run())
    except web.GracefulExit:
        log.info("stopped")


@web.middleware
async def _observe(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path in _UNTRACED:
        return await handler(request)
    resource = request.match_info.route.resource
    route = resource.canonical if resource else "/*"
    began = time.perf_counter()
    with tracer.start_as_current_span(
        f"{request.method} {route}", propagate.extract(request.headers), SpanKind.SERVER
    ) as span:
        try:
            response = await handler(request)
        except web.HTTPException as refusal:
            response = web.json_response({"error": refusal.text}, status=refusal.status)
        except Unavailable as error:
            response = web.json_response({"error": "service unavailable"}, status=503)
            span.set_status(StatusCode.ERROR, str(error))
        except Exception as error:
            log.exception("unhandled error in %s", route)
            response = web.json_response({"error": "internal error"}, status=500)
            span.set_status(StatusCode.ERROR, telemetry.describe(error))
        seconds = time.perf_counter() - began
        status = {"http.response.status_code": response.status}
        span.set_attributes({"http.request.method": request.method, "http.route": route, **status})
        telemetry.request_duration.labels(response.status).observe(seconds)
        write = log.error if response.status >= 500 else log.info
        write("%s %s %d %.0fms", request.method, request.path, response.status, seconds * 1000)
        return response


async def _ok(_: web.Request) -> web.Response:
    return web.Response(text="ok")


async def _metrics(_: web.Request) -> web.Response:
    page = generate_latest(telemetry.metrics).replace(b'.0"', b'"')  # Users' queries say le="1".
    return web.Response(body=page, content_type="text/plain")
