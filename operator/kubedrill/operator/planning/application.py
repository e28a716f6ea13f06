"""The application that gets broken, as the shop and a team's own both give it for one seed."""

import base64
import math
import random
from dataclasses import dataclass, field
from decimal import Decimal

from kubedrill.cluster.kube import quantity
from kubedrill.cluster.ownership import owned
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import OwnApp

_UNITS = {"cpu": Decimal("0.001"), "memory": Decimal(1 << 20)}


class Unfit(BadInput):
    """The application lacks what a scenario or a decoy aims at."""


@dataclass(frozen=True)
class Application:
    objects: list[Json]
    facts: Json
    traffic: Json
    decoys: str  # The book of them, in `manifests`.
    blueprints: Json = field(default_factory=dict)
    lanes: dict[str, str] = field(default_factory=dict)
    own: OwnApp | None = None

    @property
    def title(self) -> str:
        return self.own.name if self.own else "the shop"


def password(rng: random.Random) -> str:
    return base64.b64encode(rng.randbytes(16).hex().encode()).decode()


def housed(objects: list[Json], namespace: str) -> list[Json]:
    """In that namespace, which comes first."""
    metadata = {"name": namespace, "labels": {"pod-security.kubernetes.io/enforce": "baseline"}}
    return [
        owned({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}, namespace),
        *(item | {"metadata": item["metadata"] | {"namespace": namespace}} for item in objects),
    ]


def container_facts(container: Json) -> Json:
    """Resources are in millicores and Mi, and 0 where the container states none."""
    security = container.get("securityContext", {})
    return {
        "container": container["name"],
        "image": container["image"],
        "probed": container.get("readinessProbe", {}).get("httpGet", {}).get("path"),
        "hardened": security.get("allowPrivilegeEscalation") is False
        and "ALL" in security.get("capabilities", {}).get("drop", []),
    } | {
        f"{resource}_{bound}": _amount(container, resource, bound)
        for resource in _UNITS
        for bound in ("requests", "limits")
    }


def usage(objects: list[Json]) -> Json:
    """What the pods count against the quota. It is 0 for what some container does not state."""
    pods = [
        pod
        for item in objects
        if item["kind"] in ("Deployment", "StatefulSet")
        for pod in [item["spec"]["template"]["spec"]] * item["spec"]["replicas"]
    ]
    totals: Json = {"pods": len(pods)}
    for resource, bound in (("cpu", "requests"), ("memory", "requests"), ("memory", "limits")):
        amounts = [_amount(container, resource, bound) for pod in pods for container in pod["containers"]]
        totals[f"{resource}_{bound}"] = sum(amounts) if all(amounts) else 0
    return totals


def _amount(container: Json, resource: str, bound: str) -> int:
    stated = container.get("resources", {}).get(bound, {}).get(resource, 0)
    return math.ceil(quantity(stated) / _UNITS[resource])
