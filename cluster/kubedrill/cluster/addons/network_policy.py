"""NetworkPolicy, enforced with nftables.

Every packet to or from a pod crosses a node's forward hook after Services have been resolved, except
those of the pod's own node, which the specification always allows. All nodes get the same rules.
"""

import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, collapse_addresses, ip_network

from kubedrill.cluster.addons import TABLE
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.streams import Mirror
from kubedrill.formats.documents import Json
from kubedrill.formats.selectors import selects

_REMOVAL = f"add table {TABLE}\ndelete table {TABLE}\n"
_GATHERING_SECONDS = 0.3  # Changes come in bursts, and each pass rewrites the whole table.
_ANYWHERE = IPv4Network("0.0.0.0/0")
_PROTOCOLS = {"TCP": "tcp", "UDP": "udp", "SCTP": "sctp"}


@dataclass(frozen=True)
class Pod:
    address: IPv4Address
    namespace: str
    labels: Json
    namespace_labels: Json
    ports: dict[tuple[str, str], int]


def enforce(kube: Kube, nft_commands: Sequence[Sequence[str]]) -> None:
    """Keeps the rules current, for ever. Each command is the way to run `nft` on one node."""
    applied, basis = None, None
    for state in Mirror(kube, "Node", "Namespace", "NetworkPolicy", "Pod").states():
        # Most news of a pod is of its containers, and changes no rule.
        if (now := (_pods(state), state["NetworkPolicy"], state["Node"])) == basis:
            continue
        basis = now
        if (rules := ruleset(state)) != applied:
            for nft in nft_commands:
                subprocess.run([*nft, "-f", "-"], input=rules.encode(), check=True)
            applied = rules
        time.sleep(_GATHERING_SECONDS)


def withdraw(nft: Sequence[str]) -> None:
    subprocess.run([*nft, "-f", "-"], input=_REMOVAL.encode(), check=True)


def ruleset(state: dict[str, list[Json]]) -> str:
    """A script that replaces the table in one transaction. Only addresses and numbers get into it."""
    pods = _pods(state)
    forward = ["type filter hook forward priority -5; policy accept;", "ct state established,related accept"]

    # A pod that we have not heard of may be one that a policy isolates, so it waits.
    ranges = [IPv4Network(node["spec"]["podCIDR"]) for node in state["Node"] if "podCIDR" in node["spec"]]
    for end in ("saddr", "daddr") if ranges else ():
        unknown = f" ip {end} != {_set(pod.address for pod in pods)}" if pods else ""
        forward.append(f"ip {end} {_set(ranges)}{unknown} drop")
    if pods:
        forward.append(f"ip saddr . ip daddr {_set(f'{pod.address} . {pod.address}' for pod in pods)} accept")

    local: dict[str, list[Json]] = defaultdict(list)
    for policy in state["NetworkPolicy"]:
        local[policy["metadata"]["namespace"]].append(policy)
    peers = _Peers(pods)
    chains = {}
    for direction, end in (("Egress", "saddr"), ("Ingress", "daddr")):
        jumps = []
        for pod in pods:
            if policies := [p for p in local[pod.namespace] if _isolates(p, pod, direction)]:
                name = f"{direction.lower()}_{int(pod.address):x}"
                rules = [rule for policy in policies for rule in policy["spec"].get(direction.lower(), [])]
                allowed = {match for rule in rules for match in _matches(rule, pod, direction, peers)}
                chains[name] = [*(f"{match} return" for match in sorted(allowed)), "drop"]
                jumps.append(f"{pod.address} : jump {name}")
        if jumps:
            forward.append(f"ip {end} vmap {_set(jumps)}")

    chains["forward"] = forward
    body = "".join("\n  ".join([f"chain {name} {{", *lines]) + "\n}\n" for name, lines in chains.items())
    return f"{_REMOVAL}table {TABLE} {{\n{body}}}\n"


def _pods(state: dict[str, list[Json]]) -> list[Pod]:
    namespaces = {item["metadata"]["name"]: item["metadata"].get("labels", {}) for item in state["Namespace"]}
    pods = {}
    # An address may be reused before its last holder's end is reported, so the younger pod wins.
    for item in sorted(state["Pod"], key=lambda pod: pod["metadata"]["creationTimestamp"]):
        metadata, spec, status = item["metadata"], item["spec"], item["status"]
        if "podIP" not in status or spec.get("hostNetwork") or status["phase"] in ("Succeeded", "Failed"):
            continue
        containers = [*spec["containers"], *spec.get("initContainers", [])]
        ports = [port for container in containers for port in container.get("ports", []) if "name" in port]
        pods[status["podIP"]] = Pod(
            address=IPv4Address(status["podIP"]),
            namespace=metadata["namespace"],
            labels=metadata.get("labels", {}),
            namespace_labels=namespaces.get(metadata["namespace"], {}),
            ports={(port["name"], port["protocol"]): port["containerPort"] for port in ports},
        )
    return sorted(pods.values(), key=lambda pod: pod.address)


def _isolates(policy: Json, pod: Pod, direction: str) -> bool:
    spec = policy["spec"]
    return direction in spec["policyTypes"] and selects(spec.get("podSelector", {}), pod.labels)


class _Peers:
    """The addresses that a rule's peers have. One rule serves many pods, so each is worked out once."""

    def __init__(self, pods: list[Pod]) -> None:
        self.pods = pods
        self._known: dict[tuple[str, str], str | None] = {}

    def addresses(self, peers: list[Json] | None, namespace: str) -> str | None:
        if (key := (repr(peers), namespace)) not in self._known:
            found = (
                [n for peer in peers for n in _networks(peer, namespace, self.pods)] if peers else [_ANYWHERE]
            )
            self._known[key] = _set(collapse_addresses(found)) if found else None
        return self._known[key]


def _matches(rule: Json, pod: Pod, direction: str, peers: _Peers) -> Iterator[str]:
    """The packets that one rule of a policy allows for `pod`."""
    ingress = direction == "Ingress"
    if not (addresses := peers.addresses(rule.get("from" if ingress else "to"), pod.namespace)):
        return
    other_end = f"ip {'saddr' if ingress else 'daddr'} {addresses}"
    if not rule.get("ports"):
        yield other_end
    for entry in rule.get("ports", []):
        protocol, port = f"meta l4proto {_PROTOCOLS[entry['protocol']]}", entry.get("port")
        if port is None:
            yield f"{other_end} {protocol}"
        elif isinstance(port, int):
            last = entry.get("endPort", port)
            yield f"{other_end} {protocol} th dport {port if last == port else f'{port}-{last}'}"
        else:
            # A name means whatever number the receiving pod gives it.
            for receiver in [pod] if ingress else peers.pods:
                if number := receiver.ports.get((port, entry["protocol"])):
                    yield f"{other_end} ip daddr {receiver.address} {protocol} th dport {number}"


def _networks(peer: Json, namespace: str, pods: list[Pod]) -> list[IPv4Network]:
    if "ipBlock" in peer:
        return _block(peer["ipBlock"])
    namespaces = peer.get("namespaceSelector")
    return [
        IPv4Network(pod.address)
        for pod in pods
        if (pod.namespace == namespace if namespaces is None else selects(namespaces, pod.namespace_labels))
        and selects(peer.get("podSelector", {}), pod.labels)
    ]


def _block(block: Json) -> list[IPv4Network]:
    try:
        whole = ip_network(block["cidr"], strict=False)
        if not isinstance(whole, IPv4Network):
            return []
        holes = [IPv4Network(hole, strict=False) for hole in block.get("except", [])]
    except ValueError:
        # The API still takes ambiguous spellings such as 010.0.0.0/8. They allow nothing.
        return []
    parts = [whole]
    for hole in holes:
        outside = [part for part in parts if not part.overlaps(hole)]
        parts = outside + [
            rest for part in parts if hole.subnet_of(part) for rest in part.address_exclude(hole)
        ]
    return parts


def _set(elements: Iterable[object]) -> str:
    return "{ " + ", ".join(sorted(map(str, elements))) + " }"
