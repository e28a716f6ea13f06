"""The expert shop: its manifests for one seed, and what expert scenarios may know of it."""

import random
from functools import cache, partial

from kubedrill.apps.application import Instance, in_namespace, password, usage
from kubedrill.apps.names import Names
from kubedrill.apps.shop import ShopDescription, call_facts, service_facts
from kubedrill.cluster import manifests
from kubedrill.cluster.images.catalogue import catalogue
from kubedrill.formats.application import BooksScript, StoreScript
from kubedrill.formats.documents import Json, load
from kubedrill.formats.paths import shipped
from kubedrill.formats.plan import Recipe

_FILES = (
    "retail/namespace.yaml",
    "shop/network.yaml",
    "retail/stores.yaml",
    "retail/services.yaml",
    "shop/gateway.yaml",
)
_REQUESTS_PER_SECOND = 60  # The gateway's limit, which a rush of customers stays within.
# Users take these in turn. No length shares a factor with the three journeys, so each journey meets them all.
_TURNS = {
    "n": [1 + number * 37 % 100 for number in range(100)],
    "quantity": [1, 2, 3, 1],
    "wrapping": ["plain", "plain", "gift", "plain", "plain"],
    "country": ["DE", "FR", "DE", "NL", "DE", "FR", "DE"],
}


@cache
def description() -> ShopDescription:
    return load(ShopDescription, shipped("manifests") / "retail/app.yaml")


@cache
def books() -> BooksScript:
    return load(BooksScript, shipped("manifests") / "retail/books.yaml")


@cache
def store_views() -> list[StoreScript]:
    return [StoreScript(**view) for view in manifests.render("retail/store-views.yaml")]


class Retail:
    title = "the expert shop"
    kind = "shop"
    fits_every_scenario = True

    def outline(self) -> list[str]:
        return []

    def instantiate(self, rng: random.Random, recipe: Recipe, *, whole: bool = True) -> Instance:
        names, app, images = Names(rng, fixed=recipe.fixed_names), description(), catalogue().images
        roles = [role for role in app.workloads if f"retail/{role}" in images]
        releases = {role: rng.choice(images[f"retail/{role}"].tags[:-1]) for role in roles}
        render = partial(
            manifests.render,
            app=app,
            n=names,
            namespace=(namespace := names.namespace),
            releases=releases,
            replicas={},
            rate=_REQUESTS_PER_SECOND,
            password=partial(password, rng),
            pick=rng.choice,
        )
        objects = in_namespace([item for file in _FILES for item in render(file)], namespace)
        specs = {item["metadata"]["name"]: item["spec"] for item in objects if item["kind"] == "Deployment"}
        services = [
            service_facts(app, names, f"retail/{role}", tag, specs[names[role]])
            for role, tag in releases.items()
        ]
        calls = [(caller, callee) for callee in app.workloads for caller in app.callers(callee)]
        facts = {
            "namespace": namespace,
            "quota": names["compute"],
            "usage": usage(objects),
            "services": services,
            "service": {service["role"]: service for service in services},
            "calls": [call_facts(app, names, *call) for call in calls],
        }
        traffic = app.traffic(names["gateway"], namespace, app.entry.port) | {"turns": _TURNS}
        (blueprints,) = render("retail/blueprints.yaml")
        return Instance(
            self,
            names,
            objects,
            facts,
            traffic,
            "retail/decoys.yaml",
            blueprints,
            functions={"canary": _canary},
        )


def _canary(deployment: Json, image: str) -> Json:
    """One more pod behind the same Service, with that image."""
    template = deployment["spec"]["template"]
    labels = template["metadata"]["labels"] | {"track": "canary"}
    pod = template["spec"] | {"containers": [template["spec"]["containers"][0] | {"image": image}]}
    return {
        "metadata": {"labels": labels},
        "spec": {
            "replicas": 1,
            "selector": {"matchLabels": labels},
            "template": {"metadata": template["metadata"] | {"labels": labels}, "spec": pod},
        },
    }
