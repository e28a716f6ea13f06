"""Receives spans over OTLP/HTTP and keeps them, as they were sent, by namespace."""

import time
from collections import deque

from aiohttp import web
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

# Longer than the longest window, with the longest wait for an alert.
KEEP_SECONDS = 2700
PROTOBUF = "application/x-protobuf"

routes = web.RouteTableDef()
batches: deque[tuple[float, str, bytes]] = deque()


@routes.post("/v1/traces")
async def receive(request: web.Request) -> web.Response:
    try:
        export = ExportTraceServiceRequest.FromString(await request.read())
    except DecodeError as error:
        raise web.HTTPBadRequest(text="not an OTLP trace export") from error
    now = time.monotonic()
    for spans in export.resource_spans:
        attributes = {item.key: item.value.string_value for item in spans.resource.attributes}
        batch = ExportTraceServiceRequest(resource_spans=[spans]).SerializeToString()
        batches.append((now, attributes.get("k8s.namespace.name", ""), batch))
    while batches and batches[0][0] < now - KEEP_SECONDS:
        batches.popleft()
    return web.Response(content_type=PROTOBUF)


@routes.get("/spans/{namespace}")
async def spans_of(request: web.Request) -> web.Response:
    """Protobuf messages set end to end are one message, with all of their spans."""
    wanted = request.match_info["namespace"]
    return web.Response(
        body=b"".join(b for _, namespace, b in batches if namespace == wanted), content_type=PROTOBUF
    )


@routes.delete("/spans/{namespace}")
async def forget(request: web.Request) -> web.Response:
    kept = [batch for batch in batches if batch[1] != request.match_info["namespace"]]
    batches.clear()
    batches.extend(kept)
    return web.json_response({})


if __name__ == "__main__":
    app = web.Application(client_max_size=16 << 20)
    app.add_routes(routes)
    web.run_app(app, host="0.0.0.0", port=4318, access_log=None, shutdown_timeout=1)
