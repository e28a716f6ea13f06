"""What the on-call account may do, which is to read what the snapshot holds, and the reviews that tell it."""

import json
from typing import Any, NamedTuple

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER_WIDE, RECORDED
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.resources import ApiResource
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal
from kubedrill.serving.kubernetes_api.store import ObjectStore

_READING = ["get", "list", "watch"]
# Of any other kind, an empty list would say that the cluster had none, which the snapshot does not know.
_KNOWN = {
    *RECORDED,
    *CLUSTER_WIDE,
    *("ControllerRevision", "Endpoints", "Event", "Ingress", "ReplicationController"),
    *("Namespace", "Node", "NodeMetrics", "PersistentVolume", "PodMetrics", "StorageClass"),
}
_ACCOUNTS = "shop-monitoring"  # Where a drill keeps its responder's account.
_PROTOBUF = b"k8s\0"


class Action(NamedTuple):
    """In the order of ResourceAttributes' fields."""

    namespace: str = ""
    verb: str = ""
    group: str = ""
    version: str = ""
    resource: str = ""
    subresource: str = ""
    name: str = ""


class ReadOnlyAccess:
    def __init__(self, store: ObjectStore, namespace: str) -> None:
        self._user = f"system:serviceaccount:{_ACCOUNTS}:on-call-{namespace}"  # As in a drill.
        self._namespaces = {"", namespace, *store.namespaces}
        self._readable = {
            (one.group, one.plural): one
            for one in store.resources.values()
            if one.kind in _KNOWN or store.holds(one)
        }

    def allows(self, action: Action) -> bool:
        resource = self._readable.get((action.group, action.resource))
        return (
            resource is not None
            and action.verb in _READING
            and action.subresource in ("", "log", "scale", "status")
            and (action.namespace in self._namespaces or not resource.namespaced)
        )

    def require(self, action: Action, resource: ApiResource) -> None:
        if not self.allows(action):
            subject = f'{resource.qualified} "{action.name}"' if action.name else resource.qualified
            what = f"{action.resource}/{action.subresource}".rstrip("/")
            where = f'in the namespace "{action.namespace}"' if action.namespace else "at the cluster scope"
            message = (
                f'{subject} is forbidden: User "{self._user}" cannot {action.verb} resource "{what}" '
                f'in API group "{action.group}" {where}'
            )
            raise ApiRefusal(403, message, name=action.name, group=action.group, kind=action.resource)

    def review(self, resource: ApiResource, body: bytes) -> Json:
        """Answers one of the three reviews that an account may ask for of itself."""
        head = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {}}
        if resource.kind == "SelfSubjectReview":
            groups = ["system:serviceaccounts", f"system:serviceaccounts:{_ACCOUNTS}"]
            user = {"username": self._user, "groups": [*groups, "system:authenticated"]}
            return head | {"status": {"userInfo": user}}
        if resource.kind == "SelfSubjectRulesReview":
            rules = [
                {"verbs": _READING, "apiGroups": [group], "resources": [plural]}
                for group, plural in (*self._readable, ("", "pods/log"))
            ]
            return head | {
                "spec": {},
                "status": {"resourceRules": rules, "nonResourceRules": [], "incomplete": False},
            }
        action = _asked(body)
        spec = {"resourceAttributes": {name: value for name, value in action._asdict().items() if value}}
        return head | {"spec": spec, "status": {"allowed": self.allows(action)}}


def _asked(body: bytes) -> Action:
    """Clients in Go send protobuf: an envelope around the review, which holds a spec with the attributes."""
    try:
        if not body.startswith(_PROTOBUF):
            asked = at(json.loads(body), "spec.resourceAttributes", {})
            return Action(*(str(at(asked, name, "")) for name in Action._fields))
        message = body.removeprefix(_PROTOBUF)
        for number in (2, 2, 1):
            message = _fields(message).get(number, b"")
        return Action(*(_fields(message).get(number, b"").decode() for number in range(1, 8)))
    except (ValueError, DecodeError, RecursionError) as error:
        raise ApiRefusal(400, "the body of the request is not a SelfSubjectAccessReview") from error


def _fields(message: bytes) -> dict[int, bytes]:
    fields: Any = UnknownFieldSet(Empty.FromString(message))
    return {one.field_number: one.data for one in fields if isinstance(one.data, bytes)}
