"""A team's own application, loaded from the folder that `--app` names."""

import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.apps.application import Instance, in_namespace
from kubedrill.apps.names import KeptNames
from kubedrill.apps.own.facts import facts_of, roles_in
from kubedrill.apps.own.fitting import containers_of, fitted, malformed, moved
from kubedrill.apps.own.reading import objects_in
from kubedrill.apps.own.rules import aimed, rules_in
from kubedrill.apps.own.topology import Topology, labels_of, name_of
from kubedrill.cluster import manifests
from kubedrill.cluster.images.imported import import_images
from kubedrill.cluster.tools import Progress
from kubedrill.formats.application import FILE, Description, Workload
from kubedrill.formats.documents import Json, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.notes import Notes
from kubedrill.formats.plan import OwnApp, Recipe

_LONGEST_NAME = 20


@dataclass(frozen=True)
class OwnApplication:
    kind = "own"
    fits_every_scenario = False

    title: str
    home: str  # The namespace that its manifests and rules speak of.
    description: Description[Workload]
    objects: list[Json]
    rules: list[Json]
    images: str | None = None

    def instantiate(self, rng: random.Random, recipe: Recipe, *, whole: bool) -> Instance:
        if recipe.difficulty == "hard":
            raise BadInput(
                "hard takes the shop's noise and independent parts: with --app, choose easy or normal"
            )
        described, names = self.description, KeptNames(rng, self.title, map(name_of, self.objects))
        objects = moved(self.objects, self.home, namespace := names.namespace)
        topology = Topology(objects, namespace)
        names.cast(roles_in(topology))
        entry, port = _entry(described, topology)
        front, calls = topology.behind(entry)[0], topology.calls(entry, _stated(described, topology))
        ways_in = manifests.render(
            "own/network.yaml",
            fresh=names.fresh,
            labels_of=labels_of,
            fronts=list(filter(topology.policies_on, topology.behind(entry))),
            port=topology.target_port(entry, port),
            isolated=list(filter(topology.policies_on, topology.workloads)),
        )
        stored = OwnApp(
            name=self.title,
            images=self.images,
            rules=[aimed(rule, self.home, namespace, name_of(front)) for rule in self.rules],
            data_check=described.data_check,
        )
        traffic = described.traffic(name_of(entry), namespace, port["port"]) | {"service": name_of(front)}
        facts = facts_of(topology, calls, namespace)
        objects = in_namespace(objects + ways_in, namespace)
        return Instance(self, names, objects, facts, traffic, "own/decoys.yaml", stored=stored)


def load_app(path: Path, progress: Progress) -> OwnApplication:
    file = path / FILE if path.is_dir() else path
    described, folder, notes = load(Description[Workload], file), file.parent, Notes()
    described = described.with_hurl_files(folder)
    rule_files = [folder / name for name in described.rules]
    others = {one.resolve() for one in (file, *rule_files)}
    found = objects_in([folder / name for name in described.manifests], others, notes)
    home = described.namespace or _home(found)
    elsewhere = [item for item in found if item["metadata"].get("namespace") not in (None, home)]
    for item in elsewhere:
        notes.add("objects left out as of another namespace", f"{item['kind']}/{name_of(item)}")
    objects = fitted([item for item in found if item not in elsewhere], notes)
    if not any(item["kind"] == "Deployment" for item in objects):
        raise BadInput(f"the manifests of {folder} have no Deployment")
    title = folder.resolve().name if home == "default" else home
    name = re.sub("[^a-z0-9]+", "-", title.lower())[:_LONGEST_NAME].strip("-") or "app"
    app = OwnApplication(
        name, home, described, objects, [r for one in rule_files for r in rules_in(one, home)]
    )
    try:
        app.instantiate(random.Random(0), Recipe(), whole=True)  # Mistakes show before any image is read.
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise malformed(f"a manifest of {folder}", error) from error
    for line in notes.lines():
        progress(f"note: {line}")

    containers = [container for item in objects for container in containers_of(item)]
    archives = [folder / name for name in described.images]
    images, names = import_images({container["image"] for container in containers}, archives, progress)
    for container in containers:
        container["image"] = names[container["image"]]
    return replace(app, images=images)


def _home(objects: list[Json]) -> str:
    named = sorted({str(item["metadata"].get("namespace") or "") for item in objects} - {""})
    if len(named) > 1:
        raise BadInput(f"the manifests span {' and '.join(named)}: choose one as `namespace` in {FILE}")
    return named[0] if named else "default"


def _entry(described: Description[Workload], topology: Topology) -> tuple[Json, Json]:
    service, wanted = (
        topology.named(described.entry.service, "entry.service", "Service"),
        described.entry.port,
    )
    if not topology.behind(service):
        raise BadInput(f"entry.service: {name_of(service)} selects the pods of no workload")
    ports = service["spec"]["ports"]
    if len(fitting := [port for port in ports if wanted in (None, port["port"])]) != 1:
        listed = " or ".join(str(port["port"]) for port in ports)
        raise BadInput(f"entry.port should be a port of {name_of(service)}: {listed}")
    return service, fitting[0]


def _stated(described: Description[Workload], topology: Topology) -> dict[str, list[str]]:
    for name, workload in described.workloads.items():
        topology.named(name, "workloads", "Deployment", "StatefulSet")
        for callee in workload.calls:
            topology.named(callee, f"workloads.{name}.calls", "Service")
    return {name: workload.calls for name, workload in described.workloads.items()}
