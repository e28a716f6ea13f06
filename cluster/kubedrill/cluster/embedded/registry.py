"""The pull half of the OCI distribution API, over the image store. A wrong tag gets a true "not found"."""

import json
import re
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from kubedrill.cluster.images.build import MEDIA, REF_NAME

_ROUTE = re.compile(r"/v2/(?P<repository>.+)/(?P<what>manifests|blobs)/(?P<reference>[^/?]+)(\?.*)?")


def serve(store: Path, host: str, port: int) -> None:
    index = json.loads((store / "index.json").read_bytes())
    tags = {entry["annotations"][REF_NAME]: entry["digest"] for entry in index["manifests"]}
    blobs = {f"sha256:{path.name}": path for path in (store / "blobs/sha256").iterdir()}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            route = _ROUTE.fullmatch(self.path)
            digest = route and tags.get(f"{route['repository']}:{route['reference']}", route["reference"])
            if not route or digest not in blobs:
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
    ThreadingTCPServer((host, port), Handler).serve_forever()
