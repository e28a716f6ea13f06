"""The adapter, against a server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kubedrill.cluster.kube import ApiError, Kube


@pytest.fixture
def answering(tmp_path):
    """A client whose server gives the listed statuses, one to a request."""
    statuses = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status = statuses.pop(0)
            self.send_response(status)
            if status == 429:
                self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps({"message": f"status {status}"}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        config = {
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "current-context": "c",
        }
        (tmp_path / "config").write_text(json.dumps(config))
        yield Kube(tmp_path / "config"), statuses
        server.shutdown()


def test_a_busy_api_is_asked_again(answering):
    kube, statuses = answering
    statuses += [429, 429, 201]
    assert kube.call("POST", "/things", body={"a": 1}) == {"message": "status 201"}


def test_a_write_that_may_have_happened_is_not_repeated(answering):
    kube, statuses = answering
    statuses += [500, 201]
    with pytest.raises(ApiError, match="status 500"):
        kube.call("POST", "/things", body={"a": 1})
    assert statuses == [201]
