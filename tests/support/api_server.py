"""A client of a server on loopback that stands in for the Kubernetes API."""

import json
import threading
from contextlib import contextmanager
from http.server import HTTPServer

from kubedrill.cluster.kube import Kube


@contextmanager
def client_of(handler, folder):
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        config = {
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "current-context": "c",
        }
        (folder / "config").write_text(json.dumps(config))
        try:
            yield Kube(folder / "config")
        finally:
            server.shutdown()
