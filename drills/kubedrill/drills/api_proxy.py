"""A responder's only way to the API. Every request passes here, and gets the account's token only here.

An audit log would need the API server's flags and files. This is the same on every cluster.
"""

import asyncio
import secrets
import ssl
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import Message
from urllib.parse import parse_qsl, urlsplit

import h11

from kubedrill.cluster import loopback_access
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.drills.api_view import ApiView, Forward
from kubedrill.drills.calls import CallLog
from kubedrill.drills.interference import Interference
from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal
from kubedrill.serving.loopback import HttpReply, HttpRequest

_CHUNK = 1 << 16
_LONGEST_BODY = 4 << 20  # The API takes 3 MiB.
_NOT_PASSED_ON = (
    b"authorization",
    b"host",
    b"content-length",
    b"transfer-encoding",
    b"expect",
    b"accept-encoding",
    b"range",  # A part of a document could not be edited.
)


@contextmanager
def opened(
    kube: Kube, token: str, namespace: str, view: ApiView, log: CallLog, interference: Interference
) -> Iterator[Json]:
    """Yields a kubeconfig whose token is good for this proxy alone."""
    tls, authority = loopback_access.certified()
    proxy, loop, closed = (
        _ApiProxy(kube, token, view, log, interference),
        asyncio.new_event_loop(),
        asyncio.Event(),
    )
    server = loop.run_until_complete(asyncio.start_server(proxy.attend, "127.0.0.1", 0, ssl=tls))

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner, closing(server):
            runner.run(closed.wait())

    (thread := threading.Thread(target=serve, daemon=True)).start()
    try:
        yield loopback_access.kubeconfig(server.sockets[0].getsockname()[1], authority, proxy.key, namespace)
    finally:
        loop.call_soon_threadsafe(closed.set)
        thread.join()


class _ApiProxy:
    def __init__(
        self, kube: Kube, token: str, view: ApiView, log: CallLog, interference: Interference
    ) -> None:
        self.key = secrets.token_hex(24)
        self._token, self._view, self._log, self._interference = token, view, log, interference
        self._api = urlsplit(kube.settings.host)
        self._tls = ssl.create_default_context(cafile=kube.settings.ssl_ca_cert)
        self._tls_name = kube.settings.tls_server_name or self._api.hostname

    async def attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """One request to a connection, so that nothing can follow it unseen."""
        with closing(writer), suppress(OSError, EOFError, h11.ProtocolError, asyncio.CancelledError):
            request, body = await _message(h11.Connection(h11.SERVER), reader, _LONGEST_BODY)
            assert isinstance(request, h11.Request)
            route = await asyncio.to_thread(self._route, request, body)
            if isinstance(route, Forward):
                await self._forward(request, body, route, reader, writer)
            else:
                self._log.note(request.method.decode(), request.target.decode(), body, route.status, b"")
                writer.write(_whole(route))

    def _route(self, request: h11.Request, body: bytes) -> Forward | HttpReply:
        headers = dict(request.headers)
        if not secrets.compare_digest(headers.get(b"authorization", b""), f"Bearer {self.key}".encode()):
            return HttpReply(b"Unauthorized", 401, "text/plain")
        method, (path, _, query) = request.method.decode(), request.target.decode().partition("?")
        (wishes := Message())["Accept"] = headers.get(b"accept", b"").decode(errors="replace")
        asked = HttpRequest(method, path, parse_qsl(query, keep_blank_values=True), wishes, body)
        if self._interference.hides_logs(path):
            return ApiRefusal(503, "the node's log service is overloaded: try again").reply()
        try:
            route = self._view.route(asked)
        except ApiRefusal as refusal:
            return refusal.reply()
        except ApiError:  # Its text may name what the responder is not to see.
            return ApiRefusal(500, "an error on the server has prevented the request from succeeding").reply()
        if isinstance(route, Forward):
            self._log.check_selector(method, route.target)
        return route

    async def _forward(
        self,
        request: h11.Request,
        body: bytes,
        route: Forward,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        api_reader, api_writer = await asyncio.open_connection(
            self._api.hostname, self._api.port or 443, ssl=self._tls, server_hostname=self._tls_name
        )
        with closing(api_writer):
            api, status, reply = h11.Connection(h11.CLIENT), 0, b""
            target = self._api.path.rstrip("/") + route.target
            api_writer.write(api.send(self._onward(request, target, body)) + body)
            api.send(h11.Data(body))
            api.send(h11.EndOfMessage())
            try:
                head = await api_reader.readuntil(b"\r\n\r\n")
                status = int(head.split()[1])
                if self._interference.times_out(request.method.decode(), status):
                    writer.write(
                        _whole(ApiRefusal(504, "request did not complete within the allowed time").reply())
                    )
                    return
                if status >= 400 or (route.edit and status == 200):
                    api.receive_data(head)
                    response, reply = await _message(api, api_reader, sys.maxsize)
                    kind = dict(response.headers).get(b"content-type", b"text/plain").decode()
                    writer.write(_whole(await asyncio.to_thread(_edited, route, reply, status, kind)))
                    return
            finally:
                self._log.note(request.method.decode(), request.target.decode(), body, status, reply)
            writer.write(head)
            await _splice(api_reader, writer, reader, api_writer if status == 101 else None)

    def _onward(self, request: h11.Request, target: str, body: bytes) -> h11.Request:
        upgrades = b"upgrade" in dict(request.headers)
        headers = [pair for pair in request.headers if pair[0] not in (*_NOT_PASSED_ON, b"connection")]
        own = {
            "Host": self._api.netloc,
            "Authorization": f"Bearer {self._token}",
            "Connection": "Upgrade" if upgrades else "close",
            "Content-Length": str(len(body)),
        }
        headers += [(name.encode(), value.encode()) for name, value in own.items()]
        return h11.Request(method=request.method, target=target, headers=headers)


async def _message(
    side: h11.Connection, reader: asyncio.StreamReader, longest: int
) -> tuple[h11.Request | h11.Response, bytes]:
    head, body = None, bytearray()
    while not isinstance(event := side.next_event(), h11.EndOfMessage):
        if event is h11.NEED_DATA:
            side.receive_data(await reader.read(_CHUNK))
        elif isinstance(event, h11.Request | h11.Response):
            head = event
        elif isinstance(event, h11.Data) and len(body) <= longest:
            body += event.data
        else:
            raise EOFError
    assert head
    return head, bytes(body)


def _edited(route: Forward, body: bytes, status: int, kind: str) -> HttpReply:
    try:
        return HttpReply(route.edit(body) if route.edit and body and status == 200 else body, status, kind)
    except ApiRefusal as refusal:
        return refusal.reply()


def _whole(reply: HttpReply) -> bytes:
    assert isinstance(reply.body, bytes)
    head = b"HTTP/1.1 %d \r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"
    return head % (reply.status, reply.content_type.encode(), len(reply.body)) + reply.body


async def _splice(
    api: asyncio.StreamReader,
    to_client: asyncio.StreamWriter,
    client: asyncio.StreamReader,
    to_api: asyncio.StreamWriter | None,
) -> None:
    """Until either side ends. Only an upgraded connection, as for exec, carries more to the API."""

    async def pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter | None) -> None:
        with suppress(OSError):
            while chunk := await source.read(_CHUNK):
                if sink:
                    sink.write(chunk)
                    await sink.drain()

    both = [asyncio.create_task(pour(api, to_client)), asyncio.create_task(pour(client, to_api))]
    for task in (await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED))[1]:
        task.cancel()
