"""A responder's only way to the API. Every request passes here, and gets the account's token only here.

An audit log would need the API server's flags and files. This is the same on every cluster.
"""

import asyncio
import json
import secrets
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import h11

from kubedrill.cluster import loopback_access
from kubedrill.cluster.kube import Kube
from kubedrill.drills.calls import CallLog
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import GROUP

_CHUNK = 1 << 16
_LONGEST_BODY = 4 << 20  # The API takes 3 MiB.
_NOT_PASSED_ON = (
    b"authorization",
    b"host",
    b"content-length",
    b"transfer-encoding",
    b"expect",
    b"accept-encoding",
)
_DIRECTORIES = ("/apis", "/openapi/v3")


@contextmanager
def opened(kube: Kube, token: str, namespace: str, log: CallLog) -> Iterator[Json]:
    """Yields a kubeconfig whose token is good for this proxy alone."""
    tls, authority = loopback_access.certified()
    proxy, loop, closed = _ApiProxy(kube, token, log), asyncio.new_event_loop(), asyncio.Event()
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
    def __init__(self, kube: Kube, token: str, log: CallLog) -> None:
        self.key = secrets.token_hex(24)
        self._token, self._log = token, log
        self._api = urlsplit(kube.settings.host)
        self._tls = ssl.create_default_context(cafile=kube.settings.ssl_ca_cert)

    async def attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """One request to a connection, so that nothing can follow it unseen."""
        with closing(writer), suppress(OSError, EOFError, h11.ProtocolError, asyncio.CancelledError):
            request, body = await _message(h11.Connection(h11.SERVER), reader)
            assert isinstance(request, h11.Request)
            method, target = request.method.decode(), request.target.decode()
            offered = dict(request.headers).get(b"authorization", b"")
            if not secrets.compare_digest(offered, f"Bearer {self.key}".encode()):
                self._log.note(method, target, body, 401, b"")
                writer.write(_whole(401, b"text/plain", b"Unauthorized"))
                return
            narrowed = await asyncio.to_thread(self._log.narrowed, method, target)
            api_reader, api_writer = await asyncio.open_connection(
                self._api.hostname, self._api.port, ssl=self._tls
            )
            with closing(api_writer):
                api, status, reply = h11.Connection(h11.CLIENT), 0, b""
                api_writer.write(api.send(self._onward(request, narrowed, body)) + body)
                api.send(h11.Data(body))
                api.send(h11.EndOfMessage())
                try:
                    head = await api_reader.readuntil(b"\r\n\r\n")
                    status, is_directory = int(head.split()[1]), urlsplit(target).path in _DIRECTORIES
                    if status >= 400 or (is_directory and status == 200):
                        api.receive_data(head)
                        response, reply = await _message(api, api_reader)
                        kind = dict(response.headers).get(b"content-type", b"text/plain")
                        writer.write(_whole(status, kind, _without_ours(reply) if status == 200 else reply))
                        return
                finally:
                    self._log.note(method, target, body, status, reply)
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
    side: h11.Connection, reader: asyncio.StreamReader
) -> tuple[h11.Request | h11.Response, bytes]:
    head, body = None, bytearray()
    while not isinstance(event := side.next_event(), h11.EndOfMessage):
        if event is h11.NEED_DATA:
            side.receive_data(await reader.read(_CHUNK))
        elif isinstance(event, h11.Request | h11.Response):
            head = event
        elif isinstance(event, h11.Data) and len(body) <= _LONGEST_BODY:
            body += event.data
        else:
            raise EOFError
    assert head
    return head, bytes(body)


def _whole(status: int, kind: bytes, body: bytes) -> bytes:
    head = b"HTTP/1.1 %d \r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"
    return head % (status, kind, len(body)) + body


def _without_ours(directory: bytes) -> bytes:
    """A list of the API's groups, in any of its three shapes."""
    if not directory.startswith(b"{"):
        return directory
    listed = json.loads(directory)
    for field in listed.keys() & {"items", "groups"}:
        listed[field] = [one for one in listed[field] if one.get("metadata", one).get("name") != GROUP]
    if isinstance(listed.get("paths"), dict):
        listed["paths"] = {path: where for path, where in listed["paths"].items() if GROUP not in path}
    return json.dumps(listed).encode()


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
