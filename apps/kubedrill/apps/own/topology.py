"""Which of a team's workloads a Service leads to, and who calls it."""

import re
from dataclasses import dataclass

from kubedrill.apps.own.fitting import containers_of
from kubedrill.apps.own.references import references
from kubedrill.apps.own.settings import Setting, settings_of
from kubedrill.cluster.helm import hooks_of
from kubedrill.formats.documents import Json, suggestion
from kubedrill.formats.errors import BadInput

WORKLOADS = ("Deployment", "ReplicationController", "StatefulSet")


@dataclass(frozen=True)
class Dependency:
    caller: Json | None  # None for the users.
    service: Json
    port: Json  # One of the Service's.
    host: str | None = None  # As the caller spells it. An ingress controller looks up no name.
    setting: Setting | None = None  # Where it is spelled.


def name_of(item: Json) -> str:
    return str(item["metadata"]["name"])


def labels_of(workload: Json) -> Json:
    return dict(workload["spec"]["template"]["metadata"]["labels"])


def address_pattern(service: str, namespace: str) -> re.Pattern[str]:
    """A name counts as an address if it is a whole value, follows `//` or `@`, or has a port."""
    host = rf"{re.escape(service)}(?:\.{namespace}(?:\.svc(?:\.cluster\.local)?)?)?"
    return re.compile(rf"(?:(?<=//)|(?<=@)){host}(?![\w.-])|(?<![\w.-]){host}(?=\.?:\d)|^{host}$")


class Topology:
    """Helm's hooks are no part of it: they come and go as Helm decides."""

    def __init__(self, objects: list[Json], namespace: str) -> None:
        self.objects, self.namespace = [item for item in objects if not hooks_of(item)], namespace
        self.workloads = [one for one in self.of_kind(*WORKLOADS) if one["spec"]["replicas"]]
        self._settings = {name_of(one): list(settings_of(one, self.objects)) for one in self.workloads}

    def of_kind(self, *kinds: str) -> list[Json]:
        return [item for item in self.objects if item["kind"] in kinds]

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

    def calls(self, entries: list[Json], stated: dict[str, list[str]]) -> list[Dependency]:
        """Those that requests to these Services can lead to. `stated` overrules what settings suggest."""
        found, reached = [], self.reached(entries)
        for caller in reached:  # It grows.
            for service in filter(self.behind, self.of_kind("Service")):
                call, listed = self._call(caller, service), stated.get(name_of(caller))
                is_called = call.setting if listed is None else name_of(service) in listed
                if is_called and caller not in self.behind(service):
                    found.append(call)
                    reached += [one for one in self.behind(service) if one not in reached]
        return found

    def reached(self, services: list[Json]) -> list[Json]:
        return [one for one in self.workloads if any(one in self.behind(service) for service in services)]

    def needed_by(self, workload: Json, kind: str) -> list[Json]:
        """Its references to those objects of that kind which are here."""
        present = set(map(name_of, self.of_kind(kind)))
        return [one for one in references(workload, kind) if one["name"] in present]

    def reads_hosts_file(self, workload: Json) -> bool:
        """nginx does not, once it is given a resolver."""
        return not any(
            re.search(r"(?m)^\s*resolver\s", one.text) for one in self._settings[name_of(workload)]
        )

    def _call(self, caller: Json, service: Json) -> Dependency:
        ports, address = service["spec"]["ports"], address_pattern(name_of(service), self.namespace)
        for setting in self._settings[name_of(caller)]:
            if found := address.search(setting.text):
                rest = setting.text[found.end() :]
                port = next((one for one in ports if re.match(rf"\.?:{one['port']}\b", rest)), ports[0])
                return Dependency(caller, service, port, found[0], setting)
        return Dependency(caller, service, ports[0], name_of(service))
