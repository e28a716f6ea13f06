"""Where users enter a team's application: at a Service, or through an Ingress."""

from dataclasses import dataclass

from kubedrill.apps.own.topology import Topology, name_of
from kubedrill.formats.application import Entry
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput


@dataclass(frozen=True)
class Backends:
    """The Services that users' requests come to first, each with its port."""

    services: list[tuple[Json, Json]]
    host: str | None = None


def backends(entry: Entry, topology: Topology, paths: list[str]) -> Backends:
    """`paths` are those that the journeys ask for."""
    if entry.service:
        return Backends([_backend(topology, entry.service, entry.port, "entry")], entry.host)
    name = name_of(ingress := topology.named(str(entry.ingress), "entry.ingress", "Ingress"))
    rules = ingress.get("spec", {}).get("rules", [])
    rules = [rule for rule in rules if rule.get("host") in (entry.host or rules[0].get("host"), None)]
    routes = {
        one.get("path", "/"): one["backend"]
        for rule in rules
        for one in rule.get("http", {}).get("paths", [])
    }
    if default := ingress.get("spec", {}).get("defaultBackend"):
        routes[""] = default
    taken = {max(filter(path.startswith, routes), key=len, default=None) for path in paths}
    if not (found := [backend["service"] for path, backend in routes.items() if path in taken]):
        served = f"serves only {', '.join(routes)}" if routes else "has no rule for that host"
        raise BadInput(f"entry.ingress: no journey gets through {name}, which {served}")
    wanted = dict.fromkeys((one["name"], one["port"].get("number") or one["port"]["name"]) for one in found)
    host = entry.host or next((rule["host"].replace("*", "www") for rule in rules if "host" in rule), None)
    return Backends([_backend(topology, service, port, f"Ingress {name}") for service, port in wanted], host)


def _backend(topology: Topology, name: str, wanted: int | str | None, where: str) -> tuple[Json, Json]:
    service = topology.named(name, f"{where}.service", "Service")
    if not topology.behind(service):
        raise BadInput(f"{where}.service: {name} selects the pods of no workload")
    ports = service["spec"]["ports"]
    if len(fitting := [port for port in ports if wanted in (None, port["port"], port.get("name"))]) != 1:
        listed = " or ".join(str(port["port"]) for port in ports)
        raise BadInput(f"{where}.port should be a port of {name}: {listed}")
    topology.target_port(service, fitting[0])
    return service, fitting[0]
