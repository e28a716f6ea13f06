"""Which of a team's workloads a Service leads to, who calls it, and which policies stand in between."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kubedrill.apps.own.fitting import containers_of, mappings_in, readable
from kubedrill.formats.documents import Json, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.selectors import selects


@dataclass(frozen=True)
class Dependency:
    caller: Json
    service: Json
    host: str  # As the caller spells it.


def name_of(item: Json) -> str:
    return str(item["metadata"]["name"])


def labels_of(workload: Json) -> Json:
    return dict(workload["spec"]["template"]["metadata"]["labels"])


class Topology:
    def __init__(self, objects: list[Json], namespace: str) -> None:
        self._objects, self._namespace = objects, namespace
        self.workloads = [one for one in self.of_kind("Deployment", "StatefulSet") if one["spec"]["replicas"]]

    def of_kind(self, *kinds: str) -> list[Json]:
        return [item for item in self._objects if item["kind"] in kinds]

    def named(self, name: str, where: str, *kinds: str) -> Json:
        known = {name_of(item): item for item in self.of_kind(*kinds)}
        if name not in known:
            raise BadInput(f"{where}: the manifests have no {kinds[0]} {name}.{suggestion(name, known)}")
        return known[name]

    def behind(self, service: Json) -> list[Json]:
        selector = service["spec"].get("selector") if service["spec"].get("ports") else None
        return [one for one in self.workloads if selector and selector.items() <= labels_of(one).items()]

    def target_port(self, service: Json, port: Json) -> int:
        target = port.get("targetPort") or port["port"]
        declared = {
            one.get("name"): one["containerPort"]
            for container in containers_of(self.behind(service)[0])
            for one in container.get("ports", [])
        }
        if isinstance(target, str) and target not in declared:
            raise BadInput(f"Service {name_of(service)} sends traffic to a port {target}, which no pod has")
        return int(declared[target] if isinstance(target, str) else target)

    def calls(self, entry: Json, stated: dict[str, list[str]]) -> list[Dependency]:
        """Those that users' requests can lead to. `stated` overrules what a workload's settings suggest."""
        found, reached = [], self.behind(entry)
        for caller in reached:  # It grows.
            for service in filter(self.behind, self.of_kind("Service")):
                host = self._spelling(caller, name_of(service))
                is_called = name_of(service) in stated[name_of(caller)] if name_of(caller) in stated else host
                if is_called and caller not in self.behind(service):
                    found.append(Dependency(caller, service, host or name_of(service)))
                    reached += [one for one in self.behind(service) if one not in reached]
        return found

    def policies_on(self, workload: Json) -> list[Json]:
        """Those that limit who may call it."""
        return [
            policy
            for policy in self.of_kind("NetworkPolicy")
            if "Ingress" in policy["spec"].get("policyTypes", ["Ingress"])
            and selects(policy["spec"].get("podSelector", {}), labels_of(workload))
        ]

    def needed_by(self, workload: Json, kind: str) -> list[Json]:
        """The references to objects of that kind without which its pods cannot start."""
        field, present = kind[0].lower() + kind[1:], set(map(name_of, self.of_kind(kind)))
        references = [
            part[key] | {"name": part[key].get("name") or part[key].get("secretName")}
            for part in mappings_in(workload["spec"]["template"]["spec"])
            for key in (field, f"{field}Ref", f"{field}KeyRef")
            if isinstance(part.get(key), dict)
        ]
        return [one for one in references if one["name"] in present and not one.get("optional")]

    def reads_hosts_file(self, workload: Json) -> bool:
        """nginx does not, once it is given a resolver."""
        return not any(re.search(r"(?m)^\s*resolver\s", text) for text in self._settings(workload))

    def _spelling(self, caller: Json, service: str) -> str | None:
        """A name counts as an address if it is a whole value, follows `//` or `@`, or has a port."""
        host = rf"{re.escape(service)}(?:\.{self._namespace}(?:\.svc(?:\.cluster\.local)?)?)?"
        address = re.compile(rf"(?:(?<=//)|(?<=@)){host}(?![\w.-])|(?<![\w.-]){host}(?=\.?:\d)|^{host}$")
        return next((found[0] for text in self._settings(caller) if (found := address.search(text))), None)

    def _settings(self, workload: Json) -> Iterator[str]:
        for container in containers_of(workload):
            yield from map(str, (*container.get("command", []), *container.get("args", [])))
            yield from (str(variable.get("value", "")) for variable in container.get("env", []))
        for kind in ("ConfigMap", "Secret"):
            for reference in self.needed_by(workload, kind):
                item = self.named(reference["name"], name_of(workload), kind)
                data: dict[str, Any] = readable(item) if kind == "Secret" else item.get("data", {})
                yield from (str(text) for key, text in data.items() if reference.get("key", key) == key)
