"""What planning needs of an application, and the helpers that the applications share."""

import base64
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Protocol

from kubedrill.apps.names import Names
from kubedrill.cluster.kube import quantity
from kubedrill.cluster.ownership import owned
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import OwnApp, Recipe

_UNITS = {"cpu": Decimal("0.001"), "memory": Decimal(1 << 20)}


class Unfit(BadInput):
    """The application lacks what a scenario or a decoy aims at."""


class Application(Protocol):
    """What gets broken. `shop.Shop`, `retail.Retail` or `own.application.OwnApplication`."""

    @property
    def title(self) -> str:
        """What messages call it."""

    @property
    def kind(self) -> str:
        """What a scenario's `only_in` calls it."""

    @property
    def fits_every_scenario(self) -> bool:
        """If so, a scenario that finds nothing to aim at has a mistake in it. If not, it is skipped."""

    def instantiate(self, rng: random.Random, recipe: Recipe, *, whole: bool) -> "Instance":
        """Its copy for one incident. `whole` asks for every optional part, as several roots need."""

    def outline(self) -> list[str]:
        """What was inferred about it, in sentences for its owner to check."""


@dataclass(frozen=True)
class Instance:
    """An application with one seed's names and namespace."""

    application: Application
    names: Names
    objects: list[Json]  # The Namespace comes first.
    facts: Json  # What a scenario's expressions know as `app`.
    traffic: Json
    decoys: str  # The file in `manifests` that lists its harmless changes.
    blueprints: Json = field(default_factory=dict)  # What a scenario's `like` can name.
    lanes: dict[str, str] = field(default_factory=dict)  # Workloads in different lanes fail independently.
    spares_may_run: bool = False  # Whether a second copy of a workload is known to do no harm.
    stored: OwnApp | None = None  # What a plan keeps of it, beside its objects.
    functions: dict[str, Callable[..., object]] = field(default_factory=dict)  # More for expressions.
    as_spare: Callable[[Json], Json] = lambda item: item  # Keeps a renamed copy apart from its original.
    # Workloads that stop their old pod before its successor is ready, so that a stuck rollout is an outage.
    replaced_in_place: frozenset[str] = frozenset()
    start_seconds: float = 0  # How long its slowest pod takes to become ready.


def password(rng: random.Random) -> str:
    return base64.b64encode(rng.randbytes(16).hex().encode()).decode()


def in_namespace(objects: list[Json], namespace: str) -> list[Json]:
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
        if item["kind"] in ("Deployment", "ReplicationController", "StatefulSet")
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
