"""The rows of Services, of what lies behind them, and of what admits traffic to them."""

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.printers.cells import (
    NONE,
    UNKNOWN,
    UNSET,
    Cells,
    Printer,
    age,
    first_few,
    labels,
    selector,
)


def _service(item: Json) -> Cells:
    kind, given = at(item, "spec.type", "ClusterIP"), at(item, "spec.externalIPs", [])
    external = {
        "ClusterIP": ",".join(given) or NONE,
        "NodePort": ",".join(given) or NONE,
        "LoadBalancer": ",".join([*_balancers(item), *given]) or "<pending>",
        "ExternalName": at(item, "spec.externalName", ""),
    }
    ports = [
        ":".join(str(port[name]) for name in ("port", "nodePort") if port.get(name))
        + f"/{port.get('protocol', 'TCP')}"
        for port in at(item, "spec.ports", [])
    ]
    inside, chosen = at(item, "spec.clusterIP") or NONE, labels(at(item, "spec.selector"))
    return [kind, inside, external.get(kind, UNKNOWN), ",".join(ports) or NONE, age(item), chosen]


def _balancers(item: Json) -> list[str]:
    points = at(item, "status.loadBalancer.ingress", [])
    return sorted(set(filter(None, (one.get("ip") or one.get("hostname") for one in points))))


def _endpoints(item: Json) -> Cells:
    places = [
        _place(address["ip"], port.get("port"))
        for subset in at(item, "subsets", [])
        for port in subset.get("ports") or [{}]
        for address in at(subset, "addresses", [])
    ]
    return [first_few(places) if item.get("subsets") else NONE, age(item)]


def _place(address: str, port: int | None) -> str:
    return address if port is None else f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def _slice(item: Json) -> Cells:
    ports = [one.get("port") or one.get("name") or "*" for one in at(item, "ports", [])]
    addresses = [address for one in at(item, "endpoints", []) for address in one["addresses"]]
    return [at(item, "addressType", ""), first_few(ports) or UNSET, first_few(addresses) or UNSET, age(item)]


def _ingress(item: Json) -> Cells:
    rules = at(item, "spec.rules", [])
    named = [place for place, rule in enumerate(rules) if rule.get("host")][:3]
    hosts = ",".join(rules[place]["host"] for place in named) or "*"
    hosts += f" + {len(rules) - 3} more..." if len(named) == 3 and named[-1] < len(rules) - 1 else ""
    ports = "80, 443" if at(item, "spec.tls") else "80"
    return [at(item, "spec.ingressClassName", NONE), hosts, ",".join(_balancers(item)), ports, age(item)]


PRINTERS = {
    "Service": Printer("Name, Type, Cluster-IP, External-IP, Port(s), Age, Selector*", _service),
    "Endpoints": Printer("Name, Endpoints, Age", _endpoints),
    "EndpointSlice": Printer("Name, AddressType, Ports, Endpoints, Age", _slice),
    "Ingress": Printer("Name, Class, Hosts, Address, Ports, Age", _ingress),
    "NetworkPolicy": Printer(
        "Name, Pod-Selector, Age", lambda one: [selector(at(one, "spec.podSelector")), age(one)]
    ),
}
