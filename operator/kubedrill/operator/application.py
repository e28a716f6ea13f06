"""The application that gets broken: its manifests for one seed, and what scenarios may know of it."""

import base64
import random
from dataclasses import dataclass
from functools import cache

from kubedrill.cluster import manifests
from kubedrill.cluster.images.catalogue import catalogue, reference
from kubedrill.cluster.ownership import owned
from kubedrill.formats.documents import Json, Strict, load
from kubedrill.formats.paths import shipped

# In the order of creation: no pod starts before its quota, its policies and the Services that it calls.
_FILES = ("namespace.yaml", "network.yaml", "stores.yaml", "services.yaml", "gateway.yaml")


class Entry(Strict):
    service: str
    port: int


class Workload(Strict):
    port: int
    calls: list[str] = []
    timeout: float | None = None


class Description(Strict):
    entry: Entry
    journeys: list[list[Json]]
    workloads: dict[str, Workload]

    def callers(self, callee: str) -> list[str]:
        return sorted(name for name, workload in self.workloads.items() if callee in workload.calls)


@cache
def description() -> Description:
    return load(Description, shipped("manifests") / "shop/app.yaml")


@dataclass(frozen=True)
class Application:
    objects: list[Json]
    facts: Json


def draw_application(namespace: str, rng: random.Random) -> Application:
    app, images = description(), catalogue().images
    tags = {name: images[f"shop/{name}"].tags for name in app.workloads if f"shop/{name}" in images}
    releases = {name: rng.choice(published[:-1]) for name, published in tags.items()}

    def password() -> str:
        return base64.b64encode(rng.randbytes(16).hex().encode()).decode()

    metadata = {"name": namespace, "labels": {"pod-security.kubernetes.io/enforce": "baseline"}}
    objects = [owned({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}, namespace)]
    for file in _FILES:
        for item in manifests.render(
            f"shop/{file}", app=app, namespace=namespace, releases=releases, password=password
        ):
            objects.append(item | {"metadata": item["metadata"] | {"namespace": namespace}})

    facts = {
        "namespace": namespace,
        "quota": next(item["metadata"]["name"] for item in objects if item["kind"] == "ResourceQuota"),
        "usage": _usage(objects),
        "services": [_service(name, release, tags[name]) for name, release in releases.items()],
        "calls": [_call(app, caller, callee) for callee in app.workloads for caller in app.callers(callee)],
    }
    return Application(objects, facts)


def _service(name: str, release: str, published: list[str]) -> Json:
    series, patch = release.rsplit(".", 1)
    later = (f"{series}.{int(patch) + step}" for step in range(1, len(published) + 1))
    return {
        "name": name,
        "container": name,
        "image": reference(f"shop/{name}", release),
        "next_image": reference(f"shop/{name}", published[published.index(release) + 1]),
        "unpublished_image": reference(f"shop/{name}", next(tag for tag in later if tag not in published)),
    }


def _call(app: Description, caller: str, callee: str) -> Json:
    return {
        "caller": caller,
        "callee": callee,
        "port": app.workloads[callee].port,
        "policy": f"{callee}-ingress",
        "other_callers": [other for other in app.callers(callee) if other != caller],
    }


def _usage(objects: list[Json]) -> Json:
    """What the pods count against the quota, in the units that the manifests use throughout."""
    containers = [
        container
        for item in objects
        if item["kind"] == "Deployment"
        for container in item["spec"]["template"]["spec"]["containers"] * item["spec"]["replicas"]
    ]
    wanted = [("cpu", "requests", "m"), ("memory", "requests", "Mi"), ("memory", "limits", "Mi")]
    return {
        f"{resource}_{bound}": sum(
            int(c["resources"][bound][resource].removesuffix(unit)) for c in containers
        )
        for resource, bound, unit in wanted
    }
