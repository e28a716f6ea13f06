"""The gateway's sidecar. nginx has no telemetry of its own, so this reports what its access log says."""

import asyncio
import json
import os

from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.trace import SpanKind, StatusCode

from shop import server, telemetry


class RequestIds(IdGenerator):
    """The ids that nginx sent upstream in `traceparent`, which it cuts from the request's id."""

    request_id = ""

    def generate_trace_id(self) -> int:
        return int(self.request_id, 16)

    def generate_span_id(self) -> int:
        return int(self.request_id[:16], 16)


ids = RequestIds()


class Syslog(asyncio.DatagramProtocol):
    def datagram_received(self, data: bytes, _: object) -> None:
        entry = json.loads(data[data.index(b"{") :].decode(errors="replace"))
        seconds, end = float(entry["seconds"]), float(entry["time"])
        status = {"http.response.status_code": int(entry["status"])}
        telemetry.request_duration.labels(int(entry["status"])).observe(seconds)

        ids.request_id = entry["trace_id"]
        span = telemetry.tracer.start_span(
            entry["method"], kind=SpanKind.SERVER, start_time=int((end - seconds) * 1e9)
        )
        span.set_attributes({"http.request.method": entry["method"], "url.path": entry["path"], **status})
        if int(entry["status"]) >= 500:
            span.set_status(StatusCode.ERROR, f"answered {entry['status']}, upstream {entry['upstream']}")
        span.end(int(end * 1e9))


async def listen() -> None:
    address = ("127.0.0.1", int(os.environ["SYSLOG_PORT"]))
    await asyncio.get_running_loop().create_datagram_endpoint(Syslog, local_addr=address)
    await asyncio.Future()


if __name__ == "__main__":
    telemetry.start(ids)
    server.serve(task=listen)
