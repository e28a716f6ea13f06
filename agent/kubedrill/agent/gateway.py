"""The only way out of a sandbox: a proxy that connects to the allowed hosts and to nothing else.

The sandbox keeps its empty network. `inside` listens on that network's loopback and passes each connection
through a socket file to `outside`, which decides. Either may run in a container, so this is one file that
uses the standard library alone.
"""

import os
import socket
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

PORT = 3128
_LONGEST_HEAD = 1 << 16
_HOP_BY_HOP = (b"connection:", b"proxy-")


def address(url: str) -> str:
    """`host:port` of a URL, or of a bare host, which is taken for HTTPS. Raises ValueError."""
    parts = urlsplit(url if "://" in url else f"https://{url}")
    if not parts.hostname or parts.scheme not in ("http", "https"):
        raise ValueError(url)
    host = "localhost" if parts.hostname == "127.0.0.1" else parts.hostname
    return f"{f'[{host}]' if ':' in host else host}:{parts.port or (80 if parts.scheme == 'http' else 443)}"


def outside(path: str, allowed: Collection[str]) -> socket.socket:
    """Serves until the returned socket is shut down."""
    listener = socket.create_server(path, family=socket.AF_UNIX)
    os.chmod(path, 0o666)  # noqa: PTH101
    _spawn(_serve, listener, partial(_proxy, allowed))
    return listener


def inside(path: str, allowed: Collection[str]) -> None:
    """Most clients use no proxy for the loopback, so an allowed port there is also served in its place."""
    ports = {PORT: ""} | {int(one.split(":")[1]): one for one in allowed if one.startswith("localhost:")}
    for port, target in ports.items():
        with suppress(PermissionError):  # A port below 1024.
            _spawn(_serve, socket.create_server(("127.0.0.1", port)), partial(_relay, path, target))


def _relay(path: str, target: str, client: socket.socket) -> None:
    with socket.socket(socket.AF_UNIX) as onward:
        onward.connect(path)
        if target:
            onward.sendall(f"DIRECT {target} -\r\n\r\n".encode())
        _splice(client, onward)


def _proxy(allowed: Collection[str], client: socket.socket) -> None:
    received = b""
    while b"\r\n\r\n" not in received:
        if len(received) > _LONGEST_HEAD or not (chunk := client.recv(_LONGEST_HEAD)):
            return
        received += chunk
    head, _, body = received.partition(b"\r\n\r\n")
    request, *headers = head.split(b"\r\n")
    try:
        method, url, version = request.decode().split()
        if (target := address(url)) not in allowed:
            raise ValueError(url)
    except ValueError:
        client.sendall(b"HTTP/1.1 403 Host Not Allowed\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        return
    host, _, port = target.rpartition(":")
    try:
        server = socket.create_connection((host.strip("[]"), int(port)), timeout=30)
    except OSError:
        client.sendall(b"HTTP/1.1 502 Host Not Reached\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        return
    with server:
        server.settimeout(None)
        if method == "CONNECT":
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        elif method != "DIRECT":
            # One request to a connection, since the next one's line would need rewriting too.
            line = f"{method} /{url.split('/', 3)[3] if url.count('/') > 2 else ''} {version}".encode()
            kept = [header for header in headers if not header.lower().startswith(_HOP_BY_HOP)]
            body = b"\r\n".join([line, *kept, b"Connection: close", b"", body])
        server.sendall(body)
        _splice(client, server)


def _splice(one: socket.socket, other: socket.socket) -> None:
    def pour(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                sink.sendall(chunk)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    back = _spawn(pour, other, one)
    pour(one, other)
    back.join()


def _serve(listener: socket.socket, handle: Callable[[socket.socket], None]) -> None:
    room = threading.Semaphore(64)  # An agent may not have us start threads without end.

    def attend(client: socket.socket) -> None:
        with client, suppress(OSError):
            handle(client)
        room.release()

    with suppress(OSError):
        while room.acquire():
            _spawn(attend, listener.accept()[0])


def _spawn(work: Callable[..., None], *arguments: object) -> threading.Thread:
    (thread := threading.Thread(target=work, args=arguments, daemon=True)).start()
    return thread


def main(side: str, path: str, *allowed: str) -> None:
    """Returns once it listens, and goes on in the background."""
    waiting, ready = os.pipe()
    if os.fork():
        os.close(ready)
        sys.exit(0 if os.read(waiting, 1) else 1)
    (inside if side == "inside" else outside)(path, allowed)
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    os.write(ready, b"!")
    threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
