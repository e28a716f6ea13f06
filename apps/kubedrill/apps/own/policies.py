"""Which NetworkPolicies stand in the way of a call, and whom they let through."""

from kubedrill.apps.own.topology import Topology, labels_of
from kubedrill.formats.documents import Json
from kubedrill.formats.selectors import selects


def policies_on(workload: Json, topology: Topology, direction: str = "Ingress") -> list[Json]:
    def limits(spec: Json) -> bool:
        implied = ["Ingress", *(["Egress"] if "egress" in spec else [])]
        return direction in spec.get("policyTypes", implied)

    return [
        policy
        for policy in topology.of_kind("NetworkPolicy")
        if limits(policy["spec"]) and selects(policy["spec"].get("podSelector", {}), labels_of(workload))
    ]


def admitting(caller: Json | None, callee: Json, port: int, topology: Topology) -> list[Json]:
    """The policies that let this call in. Users, who are no workload, call from another namespace."""
    containers = callee["spec"]["template"]["spec"]["containers"]
    names = [
        one.get("name")
        for part in containers
        for one in part.get("ports", [])
        if one["containerPort"] == port
    ]

    def admits(rule: Json) -> bool:
        opens = any(one.get("port") in (None, port, *names) for one in rule.get("ports", [{}]))
        return opens and ("from" not in rule or any(_is(caller, peer) for peer in rule["from"]))

    return [one for one in policies_on(callee, topology) if any(map(admits, one["spec"].get("ingress", [])))]


def sole_policy(caller: Json | None, callee: Json, port: int, topology: Topology) -> Json | None:
    """The one that lets this call in, if there is no second and it is about the callee alone."""
    policies = admitting(caller, callee, port, topology)
    covered = [one for one in topology.workloads if policies and policies[0] in policies_on(one, topology)]
    return policies[0] if len(policies) == 1 and covered == [callee] else None


def without(caller: Json | None, policy: Json, topology: Topology) -> list[Json]:
    """Its rules as they would be if someone had listed the callers, and forgotten this one."""
    others = [{"podSelector": {"matchLabels": _selector(one)}} for one in topology.workloads]

    def narrowed(rule: Json) -> Json:
        peers = rule.get("from", [{"namespaceSelector": {}}])
        dropped = [peer for peer in peers if _is(caller, peer)]
        listed = [
            peer
            for peer, one in zip(others, topology.workloads, strict=True)
            if any(_is(one, wide) for wide in dropped) and not _is(caller, peer)
        ]
        return rule | {"from": [*(peer for peer in peers if peer not in dropped), *listed]}

    # A rule with no peer would let everybody in.
    return [rule for rule in map(narrowed, policy["spec"]["ingress"]) if rule["from"]]


def _is(caller: Json | None, peer: Json) -> bool:
    if "ipBlock" in peer:
        return bool(peer["ipBlock"]["cidr"] == "0.0.0.0/0")
    everywhere, pods = peer.get("namespaceSelector") == {}, peer.get("podSelector", {})
    if not caller:
        return everywhere and not pods
    return (everywhere or "namespaceSelector" not in peer) and selects(pods, labels_of(caller))


def _selector(workload: Json) -> Json:
    return dict(workload["spec"].get("selector", {}).get("matchLabels") or labels_of(workload))
