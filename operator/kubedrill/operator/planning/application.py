"""The application that gets broken: its manifests for one seed, and what scenarios may know of it."""

import base64
import random
from dataclasses import dataclass
from functools import cache, partial

from kubedrill.cluster import manifests
from kubedrill.cluster.images.catalogue import catalogue, reference
from kubedrill.cluster.ownership import owned
from kubedrill.formats.documents import Json, Strict, load
from kubedrill.formats.paths import shipped
from kubedrill.operator.planning.names import Names

# In the order of creation: no pod starts before its quota, its policies and the Services that it calls.
_FILES = ("namespace.yaml", "network.yaml", "stores.yaml", "services.yaml", "gateway.yaml")
_STORES = ("postgres", "valkey")


class Entry(Strict):
    service: str
    port: int


class Workload(Strict):
    port: int
    tier: str = "backend"
    calls: list[str] = []
    timeout: float | None = None
    lane: str | None = None
    journey: list[Json] | None = None


class Keepsake(Strict):
    container: str
    script: str


class Description(Strict):
    entry: Entry
    keepsake: Keepsake
    journeys: list[list[Json]]
    workloads: dict[str, Workload]

    def callers(self, callee: str) -> list[str]:
        return sorted(name for name, workload in self.workloads.items() if callee in workload.calls)

    def optional(self) -> list[str]:
        return [name for name, workload in self.workloads.items() if workload.journey]

    def having(self, options: list[str]) -> "Description":
        """With these of its optional workloads, and their users."""
        absent = set(self.optional()) - set(options)
        workloads = {
            name: workload.model_copy(update={"calls": [c for c in workload.calls if c not in absent]})
            for name, workload in self.workloads.items()
            if name not in absent
        }
        journeys = [*self.journeys, *(w.journey for w in workloads.values() if w.journey)]
        return self.model_copy(update={"journeys": journeys, "workloads": workloads})


@cache
def description() -> Description:
    return load(Description, shipped("manifests") / "shop/app.yaml")


@dataclass(frozen=True)
class Application:
    objects: list[Json]
    facts: Json
    traffic: Json
    blueprints: Json
    lanes: dict[str, str]


def password(rng: random.Random) -> str:
    return base64.b64encode(rng.randbytes(16).hex().encode()).decode()


def draw_application(names: Names, rng: random.Random, options: list[str], *, noisy: bool) -> Application:
    app, images, namespace = description().having(options), catalogue().images, names.namespace
    tags = {name: images[f"shop/{name}"].tags for name in app.workloads if f"shop/{name}" in images}
    releases = {name: rng.choice(published[:-1]) for name, published in tags.items()}
    replicas = {rng.choice(sorted(releases)): rng.choice([1, 1, 2])}
    render = partial(
        manifests.render,
        app=app,
        n=names,
        namespace=namespace,
        releases=releases,
        replicas=replicas,
        password=partial(password, rng),
    )

    metadata = {"name": namespace, "labels": {"pod-security.kubernetes.io/enforce": "baseline"}}
    objects = [owned({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}, namespace)]
    for file in (*_FILES, "noise.yaml") if noisy else _FILES:
        for item in render(f"shop/{file}"):
            objects.append(item | {"metadata": item["metadata"] | {"namespace": namespace}})

    services = [_service(app, names, role, tag, replicas.get(role, 1)) for role, tag in releases.items()]
    facts = {
        "namespace": namespace,
        "quota": names["compute"],
        "usage": _usage(objects),
        "services": services,
        "service": {service["role"]: service for service in services},
        "calls": [
            _call(app, names, caller, callee) for callee in app.workloads for caller in app.callers(callee)
        ],
    }
    url = f"http://{names[app.entry.service]}.{namespace}.svc.cluster.local.:{app.entry.port}"
    lanes = {names[role]: workload.lane for role, workload in app.workloads.items() if workload.lane}
    (blueprints,) = render("shop/blueprints.yaml")
    return Application(objects, facts, {"url": url, "journeys": app.journeys}, blueprints, lanes)


def _service(app: Description, names: Names, role: str, release: str, replicas: int) -> Json:
    repository = f"shop/{role}"
    image = catalogue().images[repository]
    series, patch = release.rsplit(".", 1)
    later = (f"{series}.{int(patch) + step}" for step in range(1, 10))
    calls = app.workloads[role].calls
    return {
        "name": names[role],
        "role": role,
        "container": role,
        "replicas": replicas,
        "config": names[f"{role}-config"],
        "stores": [callee for callee in calls if callee in _STORES],
        "upstreams": [callee for callee in calls if callee not in _STORES],
        "called": bool(app.callers(role)),
        "image": reference(repository, release),
        "next_image": reference(repository, image.tags[image.tags.index(release) + 1]),
        "unpublished_image": reference(
            repository, next(tag for tag in later if tag not in (*image.tags, *image.flawed))
        ),
        "flawed": {flaw: reference(repository, tag) for tag, flaw in image.flawed.items()},
    }


def _call(app: Description, names: Names, caller: str, callee: str) -> Json:
    admitted = names.admitted(app.callers(callee))
    return {
        "caller": names[caller],
        "callee": names[callee],
        "caller_role": caller,
        "callee_role": callee,
        "by": "nginx" if caller == app.entry.service else callee if callee in _STORES else "http",
        "port": app.workloads[callee].port,
        "policy": names[f"{callee}-ingress"],
        "other_callers": [name for name in admitted if name != names[caller]],
        "callers": admitted,
        "hurts": names[callee if app.workloads[callee].lane else caller],
    }


def _usage(objects: list[Json]) -> Json:
    """What the pods count against the quota, in the units that the manifests use throughout."""
    pods = [
        pod
        for item in objects
        if item["kind"] in ("Deployment", "StatefulSet")
        for pod in [item["spec"]["template"]["spec"]] * item["spec"]["replicas"]
    ]
    containers = [container for pod in pods for container in pod["containers"]]
    wanted = [("cpu", "requests", "m"), ("memory", "requests", "Mi"), ("memory", "limits", "Mi")]
    return {"pods": len(pods)} | {
        f"{resource}_{bound}": sum(
            int(c["resources"][bound][resource].removesuffix(unit)) for c in containers
        )
        for resource, bound, unit in wanted
    }
