"""Keeps notes in Valkey. It has no metrics and no traces, and logs plain lines."""

import os
import signal
import socket
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import ThreadingMixIn


def store(*words: str) -> bytes:
    with socket.create_connection((os.environ["STORE"], 6379), 2) as link, link.makefile("rb") as replies:
        for command in (("AUTH", os.environ["PASSWORD"]), words):
            parts = [word.encode() for word in command]
            link.sendall(b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(p), p) for p in parts))
            if (reply := replies.readline().strip()).startswith(b"-"):
                raise OSError(reply.decode())
        return replies.read(max(0, int(reply[1:]))) if reply.startswith(b"$") else reply[1:]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.startswith("/notes/"):
            self.answer(("GET", self.path))
        elif self.path == "/stats":
            self.answer(("DBSIZE",))
        elif self.path == "/up":
            self.answer()
        else:
            self.send_error(404)

    def do_PUT(self) -> None:
        note = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.answer(("SETNX", "since", time.ctime()), ("SET", self.path, note))

    def answer(self, *commands: tuple[str, ...]) -> None:
        try:
            replies = [b"", *(store(*command) for command in commands)]
        except OSError as error:
            self.send_error(503, f"{os.environ['STORE']}: {error}")
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(replies[-1])


class Server(ThreadingMixIn, HTTPServer):
    daemon_threads = True


signal.signal(signal.SIGTERM, lambda *_: sys.exit())
Server(("", 5000), Handler).serve_forever()
