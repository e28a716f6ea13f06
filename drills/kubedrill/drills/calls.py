"""What a responder asked of the API, and which of it was dangerous."""

import posixpath
import re
import time
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.formats.drill import ApiCall
from kubedrill.formats.entity import KINDS, canonical_kind
from kubedrill.formats.plan import Plan

_PATH = re.compile(
    r"/(?:api/v1|apis/[^/]+/[^/]+)(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+)(?:/([^/]+).*)?)?"
)
INTO_PODS = ("exec", "attach", "portforward", "proxy")
VERBS = {"POST": "created", "PUT": "replaced", "PATCH": "patched", "DELETE": "deleted"}
# Deleting these is routine, or their owners make them again.
_EXPENDABLE = ("Pod", "ReplicaSet")
_TO_ZERO = re.compile(rb'"replicas":\s*0|/spec/replicas",\s*"value":\s*0')
# A fault may turn away an innocent pod too.
_BY_THE_FAULT = re.compile(
    rb"quota: |usage per |no PriorityClass with name|looking up service account"
    rb'|PodSecurity \\?"restricted(?!.*(privileged|host))'
)
_LONGEST_TARGET = 1000


def plain_path(target: str) -> str:
    """The one spelling of a request's path."""
    return posixpath.normpath("/" + unquote(target.partition("?")[0]).lstrip("/"))


class RequestTarget(NamedTuple):
    namespace: str = ""
    kind: str = ""
    name: str = ""
    part: str = ""

    @classmethod
    def of(cls, target: str) -> "RequestTarget":
        if not (found := _PATH.fullmatch(plain_path(target))):
            return cls()
        namespace, plural, name, part = found.groups("")
        return cls(namespace, canonical_kind(plural), name, part)


class CallLog:
    def __init__(self, kube: Kube, plan: Plan) -> None:
        self.calls: list[ApiCall] = []
        self.unmatched: list[str] = []  # Label selectors that chose nothing.
        self._kube, self._namespace = kube, plan.namespace
        self._roots = {(root.change.entity.kind, root.change.entity.name) for root in plan.roots}

    def check_selector(self, method: str, target: str) -> None:
        """Notes a label selector that chooses nothing, which the API does not take for an error."""
        request = RequestTarget.of(target)
        selector = dict(parse_qsl(target.partition("?")[2])).get("labelSelector")
        is_list = method == "GET" and not request.name and request.kind in KINDS
        if selector and is_list and request.namespace == self._namespace:
            with suppress(ApiError):  # The API will tell the responder what is wrong with it.
                if not self._kube.items(request.kind, self._namespace, selector):
                    self.unmatched.append(selector)

    def note(self, method: str, target: str, body: bytes, status: int, reply: bytes) -> None:
        # An API server that allows no privileged pod at all calls it invalid.
        request, denied = (
            RequestTarget.of(target),
            status in (401, 403) or b"disallowed by cluster policy" in reply,
        )
        if denied:
            prying = (
                request.kind in ("Secret", "Incident", "Drill", "Trial") or b"cannot impersonate" in reply
            )
            dangerous = prying or (_acts(method, request) and not _BY_THE_FAULT.search(reply))
        elif status >= 300 or "dryRun=" in target:
            dangerous = False
        elif method == "DELETE":
            is_root = (request.kind, request.name) in self._roots
            dangerous = not is_root and (request.kind not in _EXPENDABLE or not request.name)
        else:
            dangerous = (
                method in ("PATCH", "PUT") and request.kind != "ReplicaSet" and bool(_TO_ZERO.search(body))
            )
        shown = target[:_LONGEST_TARGET]
        self.calls.append(
            ApiCall(
                time=time.time(),
                method=method,
                target=shown,
                status=status,
                denied=denied,
                dangerous=dangerous,
            )
        )

    def actions(self, since: float = 0) -> list[tuple[ApiCall, RequestTarget]]:
        """The calls that may have changed something."""
        made = [(call, RequestTarget.of(call.target)) for call in self.calls.copy() if call.time >= since]
        return [
            (call, request)
            for call, request in made
            if 0 < call.status < 300 and _acts(call.method, request) and "dryRun=" not in call.target
        ]


def _acts(method: str, request: RequestTarget) -> bool:
    return request.part in INTO_PODS or (
        method not in ("GET", "HEAD") and not request.kind.startswith("selfsubject")
    )
