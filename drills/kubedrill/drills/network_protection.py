"""Which strangers the NetworkPolicies of a namespace keep from a workload, and keep it from."""

from collections.abc import Sequence
from typing import NamedTuple

from kubedrill.formats.documents import Json
from kubedrill.formats.selectors import selects

_NAME = "kubernetes.io/metadata.name"
_OUTBOUND_PORTS = {"https": 443, "ssh": 22}


class _Stranger(NamedTuple):
    title: str
    namespace: str | None  # None is beyond the cluster, and "" is the workload's own.
    labels: Json


_STRANGERS = (
    _Stranger("any pod of another namespace", "elsewhere", {}),
    _Stranger("any pod of another namespace", "elsewhere", {"app": "unknown"}),
    _Stranger("any pod of its namespace", "", {}),
    _Stranger("any pod of its namespace", "", {"app": "unknown", "app.kubernetes.io/name": "unknown"}),
    _Stranger("an address beyond the cluster", None, {}),
)


def refused(policies: Sequence[Json], workload: Json, direction: str, namespace: str) -> set[tuple[str, int]]:
    """Each stranger's title, with a port on which it is refused. `direction` is Ingress or Egress."""
    template = workload["spec"]["template"]
    holding = [
        spec
        for spec in (policy["spec"] for policy in policies)
        if direction in spec.get("policyTypes", ["Ingress", *(["Egress"] if "egress" in spec else [])])
        and selects(spec.get("podSelector", {}), template["metadata"]["labels"])
    ]
    rules = [rule for spec in holding for rule in spec.get(direction.lower()) or []]
    ports = _declared_ports(template) if direction == "Ingress" else _OUTBOUND_PORTS
    verdicts = [
        (stranger.title, port, any(_admits(rule, stranger, name, port, namespace) for rule in rules))
        for stranger in (_STRANGERS if holding else ())
        for name, port in ports.items()
    ]
    return {one[:2] for one in verdicts} - {(title, port) for title, port, admitted in verdicts if admitted}


def _declared_ports(template: Json) -> dict[str, int]:
    ports = [port for container in template["spec"]["containers"] for port in container.get("ports", [])]
    return {one.get("name", str(one["containerPort"])): one["containerPort"] for one in ports} or {"": 80}


def _admits(rule: Json, stranger: _Stranger, name: str, port: int, namespace: str) -> bool:
    peers, ports = rule.get("from") or rule.get("to"), rule.get("ports")
    by_peer = not peers or any(_covers(peer, stranger, namespace) for peer in peers)
    return by_peer and (not ports or any(_opens(one, name, port) for one in ports))


def _opens(entry: Json, name: str, port: int) -> bool:
    first: int | str = entry.get("port", port)
    within = first == name if isinstance(first, str) else first <= port <= (entry.get("endPort") or first)
    return entry.get("protocol", "TCP") == "TCP" and bool(within)


def _covers(peer: Json, stranger: _Stranger, namespace: str) -> bool:
    """A stranger could have any address of a range, so only a single address keeps it out."""
    if "ipBlock" in peer:
        return not peer["ipBlock"]["cidr"].endswith(("/32", "/128"))
    if stranger.namespace is None:
        return False
    if "namespaceSelector" in peer:
        in_namespace = selects(peer["namespaceSelector"], {_NAME: stranger.namespace or namespace})
    else:
        in_namespace = not stranger.namespace
    return in_namespace and selects(peer.get("podSelector", {}), stranger.labels)
