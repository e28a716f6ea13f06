"""The adapter, against a server on loopback."""

import json
from http.server import BaseHTTPRequestHandler

import pytest

from kubedrill.cluster.kube import ApiError
from kubedrill.cluster.streams import Streams
from tests.support import eventually
from tests.support.api_server import client_of


@pytest.fixture
def answering(tmp_path):
    """A client whose server gives the listed answers in turn: a write's status, or a read's lines."""
    statuses = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write("\n".join(map(json.dumps, statuses.pop(0))).encode())

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status = statuses.pop(0)
            self.send_response(status)
            if status == 429:
                self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps({"message": f"status {status}"}).encode())

    with client_of(Handler, tmp_path) as kube:
        yield kube, statuses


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


def test_a_watch_that_is_too_old_lists_again_and_goes_on(answering):
    kube, answers = answering

    def pod(uid, version):
        return {"metadata": {"uid": uid, "resourceVersion": version}}

    def listing(*pods):
        return [{"metadata": {"resourceVersion": "3"}, "items": pods}]

    def event(what, item):
        return {"type": what, "object": item}

    expired = event("ERROR", {"code": 410})
    answers += [listing(pod("same", "1"), pod("gone", "1"), pod("edited", "1")), [expired]]
    answers += [
        listing(pod("same", "1"), pod("edited", "2")),
        [event("ADDED", pod("new", "4")), event("ADDED", pod("brief", "5")), expired],
        listing(pod("same", "1"), pod("edited", "2"), pod("new", "4"), pod("missed", "7")),
        [event("DELETED", pod("same", "8")), event("ERROR", {"code": 500})],
    ]
    seen = []
    with Streams(kube) as streams:
        streams.watch("Pod", None, lambda what, item: seen.append(f"{what} {item['metadata']['uid']}"))
        eventually(lambda: streams._failure is not None, seconds=10)
        with pytest.raises(ApiError, match=r"lost the watch on Pod.*500"):
            streams.check()
    assert seen[3:] == [
        *("DELETED gone", "MODIFIED edited", "ADDED new", "ADDED brief"),
        *("DELETED brief", "ADDED missed", "DELETED same"),
    ]
