"""A team's own application, and its copy for one incident."""

import random
from dataclasses import dataclass, field
from functools import partial

from kubedrill.apps.application import Instance, in_namespace
from kubedrill.apps.names import KeptNames
from kubedrill.apps.own import policies
from kubedrill.apps.own.entry import backends
from kubedrill.apps.own.facts import Facts, start_seconds, surges
from kubedrill.apps.own.fitting import containers_of, moved
from kubedrill.apps.own.outline import outline
from kubedrill.apps.own.rules import aimed
from kubedrill.apps.own.spares import as_spare
from kubedrill.apps.own.topology import WORKLOADS, Dependency, Topology, labels_of, name_of
from kubedrill.cluster import helm, manifests
from kubedrill.formats.application import Description, Workload
from kubedrill.formats.documents import Json
from kubedrill.formats.plan import HelmRelease, OwnApp, Recipe
from kubedrill.formats.withholding import Secrets, secrets_among

INGRESS_CONTROLLER = "infra/traefik"


@dataclass(frozen=True)
class OwnApplication:
    kind = "own"
    fits_every_scenario = False

    title: str
    home: str  # The namespace that its manifests and rules speak of.
    description: Description[Workload]
    objects: list[Json]
    rules: list[Json]
    release: HelmRelease | None = None
    images: str | None = None  # The name of their store.
    served_as: dict[str, str] = field(default_factory=dict)  # What each image is called on a cluster.

    def instantiate(self, rng: random.Random, recipe: Recipe, *, whole: bool) -> Instance:
        described, names = self.description, KeptNames(rng, self.title, map(name_of, self.objects))
        objects = moved(self.objects, self.home, namespace := names.namespace)
        objects = [_homed(item, namespace) for item in objects]
        render = partial(manifests.render, n=names, namespace=namespace, labels_of=labels_of)
        theirs = Topology(objects, namespace)
        ways = backends(described.entry, theirs, described.paths())
        calls = theirs.calls([service for service, _ in ways.services], _stated(described, theirs))

        first, port = ways.services[0]
        gate, controller = (name_of(first), port["port"]), None
        if described.entry.ingress:
            objects += render("own/ingress.yaml", name=(name := names.fresh("ingress-controller")))
            gate, controller = (name, 80), objects[-1]
        entering = [Dependency(controller, service, port) for service, port in ways.services]
        names.cast(roles := _roles(theirs, names))
        objects += render("own/baseline.yaml", roles=roles, present=set(map(name_of, objects)))
        objects += _network(render, Topology(objects, namespace), entering, calls)
        objects += render("own/noise.yaml") if recipe.difficulty == "hard" else []
        for container in (one for item in objects for one in containers_of(item)):
            container["image"] = self.served_as.get(container["image"], container["image"])

        start = described.start_seconds or start_seconds(theirs)
        facts = Facts(Topology(objects, namespace), entering, calls, start)
        front = name_of(theirs.behind(first)[0])
        stored = OwnApp(
            name=self.title,
            images=self.images,
            rules=[aimed(rule, self.home, namespace, front) for rule in self.rules],
            data_check=described.data_check,
            invariants=described.invariants,
            release=self.release,
            calls=[(name_of(one.caller), name_of(one.service)) for one in (*entering, *calls) if one.caller],
            secrets=self.secrets_in(namespace),
        )
        (blueprints,) = render("own/blueprints.yaml", account=roles["jobs"])
        return Instance(
            self,
            names,
            in_namespace(objects, namespace),
            facts.document(roles["compute"]),
            described.traffic(gate[0], namespace, gate[1], ways.host) | {"service": front},
            "own/decoys.yaml",
            blueprints,
            facts.lanes(),
            stored=stored,
            functions=facts.functions(),
            as_spare=as_spare,
            replaced_in_place=frozenset(name_of(one) for one in facts.targets if not surges(one)),
            start_seconds=start,
        )

    def secrets_in(self, namespace: str) -> Secrets:
        return secrets_among(moved(self.objects, self.home, namespace))

    def outline(self) -> list[str]:
        described, topology = self.description, Topology(self.objects, self.home)
        ways = backends(described.entry, topology, described.paths())
        calls = topology.calls([service for service, _ in ways.services], _stated(described, topology))
        return outline(described, topology, ways, calls)


def _homed(item: Json, namespace: str) -> Json:
    release = helm.release_of(item)
    return helm.in_release(item, release, namespace) if release else item


def _roles(topology: Topology, names: KeptNames) -> dict[str, str]:
    """What stands where scenarios expect the shop's objects: one of the team's, or else a new one."""
    quotas = [
        item
        for item in topology.of_kind("ResourceQuota")
        if set(item["spec"].get("scopes", [])) <= {"NotTerminating"} and "scopeSelector" not in item["spec"]
    ]
    found = {
        "compute": quotas,
        "container-defaults": topology.of_kind("LimitRange"),
        "jobs": [],
        "maintenance": [],
    }
    return {role: name_of(items[0]) if items else names.fresh(role) for role, items in found.items()}


def _network(
    render: "partial[list[Json]]", topology: Topology, entering: list[Dependency], calls: list[Dependency]
) -> list[Json]:
    """A harmless policy for each called workload that has none, and ways in through the team's own."""
    closed = [one for one in topology.workloads if policies.policies_on(one, topology)]
    fronts = [
        (workload, topology.target_port(route.service, route.port), route.caller)
        for route in entering
        for workload in topology.behind(route.service)
    ]
    controller, called = entering[0].caller, topology.reached([one.service for one in (*entering, *calls)])
    return render(
        "own/network.yaml",
        unguarded=[one for one in called if one not in closed],
        public=[] if controller else [workload for workload, _, _ in fronts],
        shut=[
            (workload, port)
            for workload, port, caller in fronts
            if workload in closed and not policies.admitting(caller, workload, port, topology)
        ],
        isolated=closed,
        controller=controller
        if controller and (controller in closed or policies.policies_on(controller, topology, "Egress"))
        else None,
    )


def _stated(described: Description[Workload], topology: Topology) -> dict[str, list[str]]:
    for name, workload in described.workloads.items():
        topology.named(name, "workloads", *WORKLOADS)
        for callee in workload.calls:
            topology.named(callee, f"workloads.{name}.calls", "Service")
    return {name: workload.calls for name, workload in described.workloads.items()}
