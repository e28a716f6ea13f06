"""The pull half of the OCI distribution API, over the image store. A wrong tag gets a true "not found"."""

import re
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from kubedrill.cluster.images.store import MEDIA, Store


def serve(store: Store, imported: Path, host: str, port: int, prefix: str = "") -> None:
    """The stores of teams' images may appear in `imported` at any time."""
    routes = re.compile(
        rf"/v2/{prefix}((?P<app>app-[0-9a-f]+)/)?(?P<repository>.+)"
        r"/(?P<what>manifests|blobs)/(?P<reference>[^/?]+)(\?.*)?"
    )

    @cache
    def contents(app: str | None) -> tuple[dict[str, str], dict[str, Path]]:
        chosen = Store(imported / app) if app else store
        return {tag: descriptor["digest"] for tag, descriptor in chosen.tags().items()}, chosen.blobs()

    class Handler(BaseHTTPRequestHandler):
        # containerd tries TLS first, and falls back only if even that gets a status line for an answer.
        protocol_version = default_request_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            route = routes.fullmatch(self.path)
            if not route or (route["app"] and not (imported / route["app"]).exists()):
                self.send_error(404)
                return
            tags, blobs = contents(route["app"])
            digest = tags.get(f"{route['repository']}:{route['reference']}", route["reference"])
            if digest not in blobs:
                self.send_error(404)
                return
            is_manifest = route["what"] == "manifests"
            self.send_response(200)
            self.send_header(
                "Content-Type", f"{MEDIA}.manifest.v1+json" if is_manifest else "application/octet-stream"
            )
            self.send_header("Content-Length", str(blobs[digest].stat().st_size))
            self.send_header("Docker-Content-Digest", digest)
            self.end_headers()
            if self.command == "GET":
                with blobs[digest].open("rb") as stream:
                    self.connection.sendfile(stream)

        do_HEAD = do_GET

        def log_message(self, *_: object) -> None:
            """Every node logs its pulls already."""

    # Not HTTPServer, which first waits on DNS for its own name.
    ThreadingTCPServer.allow_reuse_address = True
    ThreadingTCPServer((host, port), Handler).serve_forever()
