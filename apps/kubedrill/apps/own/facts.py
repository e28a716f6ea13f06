"""What scenarios may know of a team's application. It is what they know of the shop, read off the objects."""

import math
import re
from collections.abc import Callable

from kubedrill.apps.application import container_facts, usage
from kubedrill.apps.own import policies
from kubedrill.apps.own.settings import ENGINES, main_container, mounted_files, reconfiguration
from kubedrill.apps.own.topology import Dependency, Topology, address_pattern, labels_of, name_of
from kubedrill.cluster.images.catalogue import reference
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput

# PostgreSQL, MySQL, Redis, Memcached, MongoDB, AMQP, NATS, Kafka and Cassandra.
NOT_HTTP = (5432, 3306, 6379, 11211, 27017, 5672, 4222, 9092, 9042)
_LABELLED = ("ConfigMap", "PersistentVolumeClaim", "Secret", "Service", "StatefulSet")
_ROLLOUT_PAGES_AFTER = 12  # Seconds. See RolloutStuck.


class Facts:
    """`entering` are the calls that bring users in, and `calls` those between the team's workloads."""

    def __init__(
        self, topology: Topology, entering: list[Dependency], calls: list[Dependency], start_seconds: float
    ) -> None:
        self._topology, self._routes, self._start_seconds = topology, [*entering, *calls], start_seconds
        self._reached = topology.reached([route.service for route in self._routes])
        controllers = [route.caller for route in entering]
        # A StatefulSet that is stuck pages nobody, unless users depend on it.
        self.targets = [
            one
            for one in topology.workloads
            if (one["kind"] == "Deployment" and one not in controllers)
            or (one["kind"] == "StatefulSet" and one in self._reached)
        ]
        self._entering, self._calls = entering, [call for call in calls if call.caller in self.targets]
        self._stores = {
            name_of(store): (engine, way)
            for call in calls
            for store in topology.behind(call.service)
            if (engine := self._engine(call)) and store in self.targets
            if (way := reconfiguration(store, engine, topology.objects))
        }

    def document(self, quota: str) -> Json:
        topology = self._topology
        services = {name_of(one): self._service(one) for one in self.targets}
        calls = list(map(self._call, self._calls))
        return {
            "namespace": topology.namespace,
            "quota": quota,
            "usage": usage(topology.workloads),
            "services": list(services.values()),
            "service": services,
            "calls": calls,
            "routes": [*map(self._call, self._entering), *calls],
            "stores": [{"name": name, "engine": engine} for name, (engine, _) in self._stores.items()],
            "toolbox": reference("shop/toolbox"),
            "names": {kind: [name_of(item) for item in topology.of_kind(kind)] for kind in _LABELLED},
        }

    def functions(self) -> dict[str, Callable[..., object]]:
        return {"readdressed": self._readdressed, "reconfigured": self._reconfigured, "limits": self._limits}

    def lanes(self) -> dict[str, str]:
        """Each Service that the entry calls over HTTP has one, unless another workload calls it too."""
        fronts = self._topology.reached([route.service for route in self._entering])
        shared = [call.service for call in self._calls if call.caller not in fronts]
        return {
            name_of(part): name_of(call.service)
            for call in self._calls
            if call.service not in shared and self._port(call) not in NOT_HTTP
            for part in (call.service, *self._topology.behind(call.service))
        }

    def _readdressed(self, call: Json, host: str) -> Json:
        """The edit after which the caller looks for the callee at that host, and the setting's new text."""
        (known,) = (one for one in self._calls if self._call(one) == call)
        if not (setting := known.setting) or not setting.patch:
            raise BadInput("the address of that call is in no setting that can be edited")
        text = address_pattern(call["callee"], self._topology.namespace).sub(lambda _: host, setting.text)
        return setting.edit(text) | {"text": text}

    def _reconfigured(self, store: Json, settings: Json) -> Json:
        return self._stores[store["name"]][1](settings)

    def _limits(self, **bounds: Json) -> list[Json]:
        """The rules of its LimitRange, with these bounds added to that for containers."""
        rules = self._topology.of_kind("LimitRange")[0]["spec"]["limits"]
        old: Json = next((rule for rule in rules if rule["type"] == "Container"), {"type": "Container"})
        new = old | {name: old.get(name, {}) | amounts for name, amounts in bounds.items()}
        return [new, *(rule for rule in rules if rule != old)]

    def _service(self, workload: Json) -> Json:
        topology, name, main = self._topology, name_of(workload), main_container(workload)
        upstreams = [name_of(call.service) for call in self._calls if call.caller == workload]
        configs = [one["name"] for one in topology.needed_by(workload, "ConfigMap")]
        defaults = [one for item in topology.of_kind("LimitRange") for one in item["spec"]["limits"]]
        facts, claims = container_facts(main), _claims(workload)
        account = next((one["name"] for one in topology.needed_by(workload, "ServiceAccount")), None)
        subjects = [one for item in topology.of_kind("RoleBinding") for one in item.get("subjects", [])]
        return facts | {
            "name": name,
            "role": name,
            "kind": workload["kind"],
            "replicas": workload["spec"]["replicas"],
            "labels": labels_of(workload),
            "surges": surges(workload),
            "config": configs[0] if configs else None,
            "files": mounted_files(workload, topology.objects),
            "claims": claims,
            "credentials": [
                {"secret": one["name"], "key": one["key"]}
                for one in topology.needed_by(workload, "Secret")
                if "key" in one
            ],
            "account": account,
            "uses_api": any(one["name"] == (account or "default") for one in subjects),
            "stores": [],
            "upstreams": upstreams,
            "calling": bool(upstreams),
            "called": workload in self._reached,
            "cpu_limited": bool(facts["cpu_limits"])
            or any("cpu" in one.get(bound, {}) for one in defaults for bound in ("default", "max")),
            "asks_for_scratch": any("ephemeral-storage" in one for one in main.get("resources", {}).values()),
            # One with a single pod that calls nothing may be a store, whose data a second would split.
            "scalable": "readinessProbe" in main
            and (bool(upstreams) or workload["spec"]["replicas"] > 1)
            and surges(workload)
            and not claims
            and self._start_seconds < _ROLLOUT_PAGES_AFTER,
            "drains": "preStop" in main.get("lifecycle", {}),
            "next_image": None,
            "unpublished_image": _later(main["image"]),
            "flawed": {},
        }

    def _call(self, call: Dependency) -> Json:
        topology, caller, callee, port = self._topology, call.caller, name_of(call.service), self._port(call)
        name = name_of(caller) if caller else "the users"
        policy = policies.sole_policy(caller, topology.behind(call.service)[0], port, topology)
        callers = [one.caller for one in self._routes if one.caller and one.service == call.service]
        own = labels_of(caller) if caller else {}
        telling = [
            key for key in own if len({labels_of(one).get(key) for one in callers} - {None}) == len(callers)
        ]
        values = sorted(labels_of(one)[telling[0]] for one in callers) if telling else []
        protocol = f"{call.port.get('appProtocol', '')} {call.port.get('name', '')}"
        return {
            "caller": name,
            "callee": callee,
            "caller_role": name,
            "callee_role": callee,
            "host": call.host if caller and topology.reads_hosts_file(caller) else None,
            "by": "tcp" if port in NOT_HTTP else "http",
            "engine": self._engine(call),
            "long_lived": call in self._calls and (port in NOT_HTTP or "grpc" in protocol.lower()),
            "port": port,
            "service_port": call.port,
            "headless": call.service["spec"].get("clusterIP") == "None",
            "editable": bool(call.setting and call.setting.patch),
            "variable": call.setting and call.setting.variable,
            "password": self._password(call),
            "egress_limited": bool(caller and policies.policies_on(caller, topology, "Egress")),
            "policy": policy and name_of(policy),
            "rules_without_caller": policy and policies.without(caller, policy, topology),
            "label": telling[0] if telling else None,
            "callers": values,
            "other_callers": [one for one in values if policy and one != own[telling[0]]],
            "hurts": name,
        }

    def _port(self, call: Dependency) -> int:
        return self._topology.target_port(call.service, call.port)

    def _engine(self, call: Dependency) -> str | None:
        return next((name for name, engine in ENGINES.items() if engine.port == self._port(call)), None)

    def _password(self, call: Dependency) -> Json | None:
        """One that both sides read from the same Secret, with `secret` and `key`."""
        topology = self._topology
        theirs = {one["name"] for one in topology.needed_by(topology.behind(call.service)[0], "Secret")}
        shared = [
            {"secret": one["name"], "key": key}
            for one in (topology.needed_by(call.caller, "Secret") if call.caller else [])
            if one["name"] in theirs
            for key in topology.named(one["name"], "", "Secret").get("data", {})
            if one.get("key", key) == key and "pass" in key.lower()
        ]
        return min(shared, key=lambda one: bool(re.search("(?i)root|admin|repl", one["key"])), default=None)


def surges(workload: Json) -> bool:
    """Whether all of its old pods serve on while a new one is stuck."""
    strategy = workload["spec"].get("strategy", {})
    spared = str(strategy.get("rollingUpdate", {}).get("maxUnavailable", "25%"))
    missing = int(spared[:-1]) * workload["spec"]["replicas"] // 100 if spared.endswith("%") else int(spared)
    return workload["kind"] == "Deployment" and strategy.get("type") != "Recreate" and not missing


def start_seconds(topology: Topology) -> float:
    """The longest that any pod's probes take to find it ready, if it starts at once."""
    return max(
        math.fsum(
            container[name].get("initialDelaySeconds", 0) + container[name].get("periodSeconds", 10)
            for name in ("startupProbe", "readinessProbe")
            if name in container
        )
        for workload in topology.workloads
        for container in workload["spec"]["template"]["spec"]["containers"]
    )


def _claims(workload: Json) -> list[str]:
    """The volumes of its main container that keep their data."""
    spec = workload["spec"]
    lasting = {
        one["name"] for one in spec["template"]["spec"].get("volumes", []) if "persistentVolumeClaim" in one
    }
    lasting |= set(map(name_of, spec.get("volumeClaimTemplates", [])))
    mounts = main_container(workload).get("volumeMounts", [])
    return sorted({one["name"] for one in mounts if not one.get("readOnly")} & lasting)


def _later(image: str) -> str:
    """Its tag with the last number raised."""
    repository, _, tag = image.rpartition(":")
    raised = re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 11), tag)
    return f"{repository}:{raised if raised != tag else f'{tag}-2'}"
