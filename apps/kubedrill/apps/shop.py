"""The built-in application: its manifests for one seed, and what scenarios may know of it."""

import random
from functools import cache, partial

from kubedrill.apps.application import Instance, container_facts, in_namespace, password, usage
from kubedrill.apps.names import Names
from kubedrill.cluster import manifests
from kubedrill.cluster.images.catalogue import catalogue, reference
from kubedrill.formats.application import BooksScript, Description, Journey, Workload
from kubedrill.formats.documents import Json, load
from kubedrill.formats.paths import shipped
from kubedrill.formats.plan import Recipe

# In the order of creation: no pod starts before its quota, its policies and the Services that it calls.
_FILES = ("namespace.yaml", "network.yaml", "stores.yaml", "services.yaml", "gateway.yaml")
_STORES = ("postgres", "valkey")
_OPTION_SHARE = 0.35  # How often each optional workload is there.


class ShopWorkload(Workload):
    """What the shop's manifests are made from, beside what any application may say of a workload."""

    port: int
    tier: str = "backend"
    timeout: float | None = None
    lane: str | None = None
    journey: Journey | None = None


class ShopDescription(Description[ShopWorkload]):
    def callers(self, callee: str) -> list[str]:
        return sorted(name for name, workload in self.workloads.items() if callee in workload.calls)

    def optional(self) -> list[str]:
        return [name for name, workload in self.workloads.items() if workload.journey]

    def having(self, options: list[str]) -> "ShopDescription":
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
def description() -> ShopDescription:
    return load(ShopDescription, shipped("manifests") / "shop/app.yaml")


@cache
def books() -> BooksScript:
    return load(BooksScript, shipped("manifests") / "shop/books.yaml")


class Shop:
    title = "the shop"
    kind = "shop"
    fits_every_scenario = True

    def outline(self) -> list[str]:
        return []

    def instantiate(self, rng: random.Random, recipe: Recipe, *, whole: bool) -> Instance:
        hard = recipe.difficulty == "hard"
        options = [name for name in description().optional() if whole or rng.random() < _OPTION_SHARE]
        return draw_shop(Names(rng, fixed=recipe.fixed_names, standbys=hard), rng, options, noisy=hard)


def draw_shop(names: Names, rng: random.Random, options: list[str], *, noisy: bool) -> Instance:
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

    files = (*_FILES, "noise.yaml") if noisy else _FILES
    objects = in_namespace([item for file in files for item in render(f"shop/{file}")], namespace)
    deployments = {item["metadata"]["name"]: item["spec"] for item in objects if item["kind"] == "Deployment"}
    services = [
        service_facts(app, names, f"shop/{role}", tag, deployments[names[role]])
        for role, tag in releases.items()
    ]
    facts = {
        "namespace": namespace,
        "quota": names["compute"],
        "usage": usage(objects),
        "services": services,
        "service": {service["role"]: service for service in services},
        "calls": [
            call_facts(app, names, caller, callee)
            for callee in app.workloads
            for caller in app.callers(callee)
        ],
    }
    traffic = app.traffic(names[str(app.entry.service)], namespace, app.entry.port)
    lanes = {names[role]: workload.lane for role, workload in app.workloads.items() if workload.lane}
    (blueprints,) = render("shop/blueprints.yaml")
    return Instance(
        Shop(), names, objects, facts, traffic, "shop/decoys.yaml", blueprints, lanes, spares_may_run=True
    )


def service_facts(app: ShopDescription, names: Names, repository: str, release: str, spec: Json) -> Json:
    role = repository.partition("/")[2]
    image = catalogue().images[repository]
    series, patch = release.rsplit(".", 1)
    later = (f"{series}.{int(patch) + step}" for step in range(1, 10))
    calls = app.workloads[role].calls
    stores = [callee for callee in calls if callee in _STORES]
    return container_facts(spec["template"]["spec"]["containers"][0]) | {
        "name": names[role],
        "role": role,
        "replicas": spec["replicas"],
        "labels": {"tier": app.workloads[role].tier},
        "credentials": [{"secret": names[f"{store}-credentials"], "key": "password"} for store in stores],
        "config": names[f"{role}-config"],
        "stores": stores,
        "upstreams": [callee for callee in calls if callee not in _STORES],
        "called": bool(app.callers(role)),
        "calling": bool(calls),
        "cpu_limited": False,
        "next_image": reference(repository, image.tags[image.tags.index(release) + 1]),
        "unpublished_image": reference(
            repository, next(tag for tag in later if tag not in (*image.tags, *image.flawed))
        ),
        "flawed": {flaw: reference(repository, tag) for tag, flaw in image.flawed.items()},
    }


def call_facts(app: ShopDescription, names: Names, caller: str, callee: str) -> Json:
    admitted, port = names.admitted(app.callers(callee)), app.workloads[callee].port
    return {
        "caller": names[caller],
        "callee": names[callee],
        "caller_role": caller,
        "callee_role": callee,
        "by": "nginx" if caller == app.entry.service else callee if callee in _STORES else "http",
        "host": names[callee],
        "port": port,
        "service_port": {"name": callee if callee in _STORES else "http", "port": port, "targetPort": port},
        "label": "app",
        "policy": names[f"{callee}-ingress"],
        "other_callers": [name for name in admitted if name != names[caller]],
        "callers": admitted,
        "hurts": names[callee if app.workloads[callee].lane else caller],
    }
