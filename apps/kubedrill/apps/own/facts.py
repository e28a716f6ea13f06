"""What scenarios may know of a team's application. It is what they know of the shop, read off the objects."""

import re

from kubedrill.apps.application import container_facts, usage
from kubedrill.apps.own.topology import Dependency, Topology, labels_of, name_of
from kubedrill.formats.documents import Json
from kubedrill.formats.selectors import selects

# PostgreSQL, MySQL, Redis, Memcached, MongoDB, AMQP, NATS, Kafka and Cassandra.
_NOT_HTTP = (5432, 3306, 6379, 11211, 27017, 5672, 4222, 9092, 9042)


def facts_of(topology: Topology, calls: list[Dependency], namespace: str) -> Json:
    services = {name_of(one): _service(one, topology, calls) for one in topology.workloads if _rolls(one)}
    return {
        "namespace": namespace,
        "quota": roles_in(topology).get("compute", "compute"),
        "usage": usage(topology.workloads),
        "services": list(services.values()),
        "service": services,
        "calls": [_call(call, topology, calls) for call in calls if name_of(call.caller) in services],
        "names": {
            kind: [name_of(item) for item in topology.of_kind(kind)]
            for kind in ("ConfigMap", "PersistentVolumeClaim", "Secret", "Service")
        },
    }


def roles_in(topology: Topology) -> dict[str, str]:
    """Its objects that stand where scenarios expect the shop's."""
    quotas = [
        item
        for item in topology.of_kind("ResourceQuota")
        if set(item["spec"].get("scopes", [])) <= {"NotTerminating"} and "scopeSelector" not in item["spec"]
    ]
    candidates = {"compute": quotas, "container-defaults": topology.of_kind("LimitRange")}
    return {role: name_of(items[0]) for role, items in candidates.items() if items}


def _rolls(workload: Json) -> bool:
    """Whether its old pods serve on while a new one is stuck."""
    spec = workload["spec"]
    return (
        workload["kind"] == "Deployment"
        and spec.get("strategy", {}).get("type") != "Recreate"
        and not any("persistentVolumeClaim" in one for one in spec["template"]["spec"].get("volumes", []))
    )


def _service(deployment: Json, topology: Topology, calls: list[Dependency]) -> Json:
    name, containers = name_of(deployment), deployment["spec"]["template"]["spec"]["containers"]
    main = next((one for one in containers if one["name"] == name), containers[0])
    upstreams = [name_of(call.service) for call in calls if call.caller == deployment]
    configs = [one["name"] for one in topology.needed_by(deployment, "ConfigMap")]
    defaults = [one for item in topology.of_kind("LimitRange") for one in item["spec"]["limits"]]
    facts = container_facts(main)
    return facts | {
        "name": name,
        "role": name,
        "replicas": deployment["spec"]["replicas"],
        "labels": labels_of(deployment),
        "config": configs[0] if configs else None,
        "credentials": [
            {"secret": one["name"], "key": one["key"]}
            for one in topology.needed_by(deployment, "Secret")
            if "key" in one
        ],
        "stores": [],
        "upstreams": upstreams,
        "calling": bool(upstreams),
        "called": any(deployment in topology.behind(call.service) for call in calls),
        "cpu_limited": bool(facts["cpu_limits"])
        or any("cpu" in one.get(bound, {}) for one in defaults for bound in ("default", "max")),
        # One that has a single pod and calls nothing may well be a store, whose data a second would split.
        "scalable": "readinessProbe" in main and (bool(upstreams) or deployment["spec"]["replicas"] > 1),
        "drains": "preStop" in main.get("lifecycle", {}),
        "next_image": None,
        "unpublished_image": _later(main["image"]),
        "flawed": {},
    }


def _later(image: str) -> str:
    """Its tag with the last number raised."""
    repository, _, tag = image.rpartition(":")
    raised = re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 11), tag)
    return f"{repository}:{raised if raised != tag else f'{tag}-2'}"


def _call(call: Dependency, topology: Topology, calls: list[Dependency]) -> Json:
    callee, port = name_of(call.service), call.service["spec"]["ports"][0]
    number = topology.target_port(call.service, port)
    callers = [other.caller for other in calls if other.service == call.service]
    telling = [
        key
        for key in labels_of(call.caller)
        if len({labels_of(one).get(key) for one in callers} - {None}) == len(callers)
    ]
    values = sorted(labels_of(one)[telling[0]] for one in callers) if telling else []
    return {
        "caller": name_of(call.caller),
        "callee": callee,
        "caller_role": name_of(call.caller),
        "callee_role": callee,
        "host": call.host if topology.reads_hosts_file(call.caller) else None,
        "by": "tcp" if number in _NOT_HTTP else "http",
        "port": number,
        "service_port": port,
        "policy": (policy := _policy(call, topology)),
        "label": telling[0] if telling else None,
        "callers": values,
        "other_callers": [one for one in values if policy and one != labels_of(call.caller)[telling[0]]],
        "hurts": name_of(call.caller),
    }


def _policy(call: Dependency, topology: Topology) -> str | None:
    """The one that lets this call in, if it is about the callee alone and has a single rule."""
    callee = topology.behind(call.service)[0]
    admitting = [
        policy
        for policy in topology.policies_on(callee)
        if any(_admits(rule, call.caller) for rule in policy["spec"].get("ingress", []))
    ]
    if len(admitting) != 1:
        return None
    (policy,) = admitting
    rules, covered = (
        policy["spec"]["ingress"],
        [w for w in topology.workloads if policy in topology.policies_on(w)],
    )
    return name_of(policy) if len(rules) == 1 and "from" in rules[0] and covered == [callee] else None


def _admits(rule: Json, caller: Json) -> bool:
    peers = [peer for peer in rule.get("from", [{}]) if "namespaceSelector" not in peer]
    return any(selects(peer.get("podSelector", {}), labels_of(caller)) for peer in peers)
