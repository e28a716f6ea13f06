"""Watches and followed logs: long responses of the API, each read by a thread, and all closed together."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import Self

import urllib3

from kubedrill.cluster.kube import ApiError, Kube, Query, path_of
from kubedrill.formats.documents import Json

type Handler = Callable[[str, Json], None]


class Streams:
    def __init__(self, kube: Kube) -> None:
        self._kube = kube
        self._open: set[urllib3.HTTPResponse] = set()
        self._lock = threading.Lock()
        self._closed = False
        self._failure: Exception | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for response in self._open:
                with suppress(OSError, ValueError, RuntimeError):  # It has just ended by itself.
                    response.shutdown()

    def check(self) -> None:
        """Raises what broke a stream, since its reader has a gap from then on."""
        if self._failure:
            raise self._failure

    def watch(self, kind: str, namespace: str | None, handle: Handler, query: Query | None = None) -> None:
        """Hands over what exists, as ADDED, before it returns, and every later change from a thread.

        Where the API no longer has the changes since the last one (410), it hands over what they came to.
        """
        listed: dict[str, Json] = {}

        def catch_up() -> str:
            listing = self._kube.listing(kind, namespace, query)
            now = {item["metadata"]["uid"]: item for item in listing["items"]}
            for uid in listed.keys() - now.keys():
                handle("DELETED", listed.pop(uid))
            for uid, item in now.items():
                if uid not in listed or _version(item) != _version(listed[uid]):
                    handle("MODIFIED" if uid in listed else "ADDED", item)
            listed.update(now)
            return _version(listing)

        def changes_since(version: str) -> str:
            resume = {"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": version}
            for line in self.lines(path_of(kind, namespace), {**(query or {}), **resume}):
                event = json.loads(line)
                what, item = event["type"], event["object"]
                if what == "ERROR":
                    raise ApiError(item["code"], f"lost the watch on {kind}: {item}")
                version = _version(item)
                if what == "DELETED":
                    listed.pop(item["metadata"]["uid"], None)
                elif what != "BOOKMARK":
                    listed[item["metadata"]["uid"]] = item
                if what != "BOOKMARK":
                    handle(what, item)
            return version

        first = catch_up()

        def follow() -> None:
            version = first
            while not self._closed:
                try:
                    version = changes_since(version)
                except ApiError as error:
                    if error.status != HTTPStatus.GONE:
                        raise
                    version = catch_up()

        self.spawn(follow)

    def lines(self, path: str, query: Query) -> Iterator[bytes]:
        response = self._kube.open("GET", path, query, timeout=None)
        with self._lock:
            closed = self._closed
            self._open.add(response)
        try:
            pending = b""
            for chunk in () if closed else response.stream():
                *whole, pending = (pending + chunk).split(b"\n")
                yield from whole
            if pending:
                yield pending
        except urllib3.exceptions.HTTPError as error:
            raise ApiError(0, f"the cluster's API broke off {path}: {error}") from error
        finally:
            with self._lock:
                self._open.discard(response)
            response.close()

    def spawn(self, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except Exception as error:
                if not self._closed:
                    self._failure = self._failure or error

        threading.Thread(target=run, daemon=True).start()


def _version(item: Json) -> str:
    return str(item["metadata"]["resourceVersion"])


class Mirror:
    """The present state of some kinds, for a controller to act on whenever it changes."""

    def __init__(self, kube: Kube, *kinds: str) -> None:
        self._kube = kube
        self._objects: dict[str, dict[str, Json]] = {kind: {} for kind in kinds}
        self._changed = threading.Event()

    def _store(self, event: str, item: Json) -> None:
        known = self._objects[item["kind"]]
        if event == "DELETED":
            known.pop(item["metadata"]["uid"], None)
        else:
            known[item["metadata"]["uid"]] = item
        self._changed.set()

    def states(self) -> Iterator[dict[str, list[Json]]]:
        """Its watches end with the loop that reads it."""
        with Streams(self._kube) as streams:
            for kind in self._objects:
                streams.watch(kind, None, self._store)
            while True:
                streams.check()
                if self._changed.wait(timeout=1):
                    self._changed.clear()
                    yield {kind: list(known.copy().values()) for kind, known in self._objects.items()}
