"""An HTTP server on the loopback, which hands each request to one function."""

import json
import logging
import select
import socket
import ssl
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

_LONGEST_BODY = 4 << 20
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HttpRequest:
    method: str
    path: str
    fields: list[tuple[str, str]]  # Of the query.
    headers: Message
    body: bytes

    def field(self, name: str, default: str = "") -> str:
        return next((value for key, value in self.fields if key == name), default)

    def flag(self, name: str) -> bool:
        return self.field(name, "false").lower() not in ("false", "0")


@dataclass(frozen=True)
class HttpReply:
    body: bytes | Iterable[bytes]
    status: int = 200
    content_type: str = "application/json"
    # A watch or a followed log stays open for so many seconds more, or until its client leaves.
    held: float = 0

    @classmethod
    def of(cls, document: object, status: int = 200) -> "HttpReply":
        return cls(json.dumps(document, separators=(",", ":")).encode() + b"\n", status)


@contextmanager
def listening(answer: Callable[[HttpRequest], HttpReply], tls: ssl.SSLContext | None = None) -> Iterator[int]:
    """Yields its port. No connection outlasts the block."""
    with _Server(answer, tls) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            for connection in server.connections.copy():
                with suppress(OSError):
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # kubectl's discovery opens dozens of connections at once.

    def __init__(self, answer: Callable[[HttpRequest], HttpReply], tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.connections = answer, set[socket.socket]()
        if tls:  # The handshake is left to each connection's thread, so that none holds up the others.
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def handle_error(self, *_: object) -> None:
        _log.debug("a request failed", exc_info=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            with suppress(OSError):
                super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        fields = parse_qsl(query, keep_blank_values=True)
        reply = self.server.answer(HttpRequest(self.command, path, fields, self.headers, self._body()))
        self.send_response_only(reply.status)
        self.send_header("Content-Type", reply.content_type)
        if isinstance(reply.body, bytes):
            self.send_header("Content-Length", str(len(reply.body)))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else reply.body)
            return
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, reply.body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if reply.held:
            (leaving := select.poll()).register(self.connection, select.POLLIN)
            leaving.poll(reply.held * 1000)
        self.wfile.write(b"0\r\n\r\n")

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._read(int(self.headers.get("Content-Length") or 0), 0)
        body = b""
        while size := int(self.rfile.readline(100), 16):
            body += self._read(size + 2, len(body))[:-2]
        self.rfile.readline(100)
        return body

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= _LONGEST_BODY - so_far:
            self.send_error(413)
            raise ConnectionAbortedError
        return self.rfile.read(size)

    def log_message(self, *_: object) -> None:
        pass
