"""Which services a root acts on, by the references between a snapshot's objects."""

from collections import defaultdict
from collections.abc import Iterable, Set

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER, POLICY_BINDING, Entity
from kubedrill.formats.overview import Reach
from kubedrill.formats.selectors import selects
from kubedrill.scoring.workloads import PodTemplate

IS = "is"
NAMESPACE_WIDE = ("ResourceQuota", "LimitRange", "Namespace")
_BINDINGS = ("RoleBinding", "ClusterRoleBinding")
_WEBHOOKS = ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
_ADMISSION = (*_WEBHOOKS, "ValidatingAdmissionPolicy", POLICY_BINDING)
_LINKING = (
    *_BINDINGS, *_ADMISSION, "Role", "ClusterRole", "Service", "Ingress", "NetworkPolicy",
    "PodDisruptionBudget", "HorizontalPodAutoscaler", "PersistentVolumeClaim",
)  # fmt: skip


class ObjectLinks:
    """Is shown every version of every object. It keeps the first and the last of those that link others."""

    def __init__(self) -> None:
        self._workloads: dict[Entity, list[PodTemplate]] = defaultdict(list)
        self._versions: dict[Entity, list[Json]] = defaultdict(list)
        self._nodes: dict[str, dict[Entity, Json]] = defaultdict(dict)  # The labels of its pods.

    def see(self, item: Json) -> None:
        entity = Entity.of(item)
        if entity.kind in _LINKING:
            self._versions[entity][1:] = [item]
        elif not item["metadata"].get("ownerReferences") and (template := PodTemplate.of(item)):
            self._workloads[entity][1:] = [template]
        if entity.kind == "Pod" and (node := item["spec"].get("nodeName")):
            self._nodes[node][entity] = item["metadata"].get("labels", {})

    def reach(self, label: str, root: Entity, services: Set[str]) -> Reach:
        """`services` are the names in the topology."""
        if root.kind in NAMESPACE_WIDE:
            return Reach(root=label, relation="applies to", whole_namespace=True)
        relation, workloads = self._follow(root, services)
        if workloads is None:
            return Reach(root=label, relation=relation, whole_namespace=True)
        names = {self._name(workload, services) for workload in workloads}
        if root.kind == "Service" and root.name in services:
            names = {root.name}  # Whatever its selector says now, this is who its callers want.
        return Reach(root=label, relation=relation, services=sorted(names))

    def _follow(self, root: Entity, services: Set[str]) -> tuple[str, set[Entity] | None]:
        """None is every pod of the namespace."""
        specs, namespace = [one.get("spec", {}) for one in self._versions.get(root, [])], root.namespace
        match root.kind:
            case _ if root in self._workloads:
                called = set() if self._name(root, services) in services else self._addressed(root)
                return ("acts on", called) if called else (IS, {root})
            case "NetworkPolicy":
                return "applies to", self._selected(namespace, [one.get("podSelector", {}) for one in specs])
            case "PodDisruptionBudget":
                return "applies to", self._selected(
                    namespace, [one["selector"] for one in specs if "selector" in one]
                )
            case "Service":
                return "routes to", self._behind(root)
            case "Ingress":
                backends = {Entity(namespace, "Service", name) for spec in specs for name in _backends(spec)}
                return "routes to", {one for service in backends for one in self._behind(service)}
            case "HorizontalPodAutoscaler":
                targets = [spec["scaleTargetRef"] for spec in specs]
                return "scales", {Entity(namespace, one["kind"], one["name"]) for one in targets}
            case "Role" | "ClusterRole" | "RoleBinding" | "ClusterRoleBinding":
                return "grants access to", self._granted(root)
            case kind if kind in _ADMISSION:
                return "admits", self._admitted(root)
            case "PersistentVolume" | "StorageClass":
                field = "volumeName" if root.kind == "PersistentVolume" else "storageClassName"
                claims = [
                    one
                    for one, item in self._each("PersistentVolumeClaim")
                    if item["spec"].get(field) == root.name
                ]
                return "is used by", {user for claim in claims for user in self._users(claim)}
            case "Node":
                return "runs", self._running_on(root.name)
        return "is used by", self._users(root)

    def _name(self, workload: Entity, services: Set[str]) -> str:
        names = [name for template in self._workloads.get(workload, []) for name in template.names]
        if not services.isdisjoint(names):
            return next(name for name in names if name in services)
        fronts = (one for one, _ in self._each("Service") if one.name in services)
        return next((one.name for one in fronts if workload in self._behind(one)), workload.name)

    def _each(self, *kinds: str) -> list[tuple[Entity, Json]]:
        return [(one, item) for one, items in self._versions.items() if one.kind in kinds for item in items]

    def _selected(self, namespace: str, selectors: list[Json]) -> set[Entity] | None:
        if not all(selectors):
            return None
        return {
            workload
            for workload, templates in self._workloads.items()
            if namespace in (CLUSTER, workload.namespace)
            and any(selects(selector, one.labels) for selector in selectors for one in templates)
        }

    def _behind(self, service: Entity) -> set[Entity]:
        selectors = filter(None, (one["spec"].get("selector") for one in self._versions.get(service, [])))
        return self._selected(service.namespace, [{"matchLabels": one} for one in selectors]) or set()

    def _running_on(self, node: str) -> set[Entity]:
        return {
            workload
            for workload, (*_, template) in self._workloads.items()
            for pod, labels in self._nodes.get(node, {}).items()
            if pod.namespace == workload.namespace
            and template.labels
            and template.labels.items() <= labels.items()
        }

    def _users(self, used: Entity) -> set[Entity]:
        """Those whose pods refer to it, or else those that a Role lets read it by name."""
        users = {
            workload
            for workload, templates in self._workloads.items()
            if used.namespace in (CLUSTER, workload.namespace)
            and any((used.kind, used.name) in one.uses for one in templates)
        }
        if users or used.kind not in ("ConfigMap", "Secret"):
            return users
        return {
            reader
            for role, item in self._each("Role")
            for rule in item.get("rules") or []
            if role.namespace == used.namespace and used.name in rule.get("resourceNames", [])
            for reader in self._granted(role)
        }

    def _granted(self, root: Entity) -> set[Entity]:
        if root.kind in _BINDINGS:
            subjects = [_accounts(root, item) for item in self._versions.get(root, [])] or [set()]
            accounts = subjects[0] - subjects[-1] or subjects[-1]  # It matters most to whom it has dropped.
        else:
            accounts = {
                account
                for binding, item in self._each(*_BINDINGS)
                if (item["roleRef"]["kind"], item["roleRef"]["name"]) == (root.kind, root.name)
                and root.namespace in (CLUSTER, binding.namespace)
                for account in _accounts(binding, item)
            }
        return {user for account in accounts for user in self._users(account)}

    def _admitted(self, root: Entity) -> set[Entity] | None:
        items = self._versions.get(root, [])
        if root.kind in _WEBHOOKS:
            scopes = [hook for item in items for hook in item.get("webhooks", [])]
        else:
            field = "matchResources" if root.kind == POLICY_BINDING else "matchConstraints"
            scopes = [item["spec"].get(field, {}) for item in items]
        return self._selected(CLUSTER, [scope.get("objectSelector", {}) for scope in scopes])

    def _addressed(self, client: Entity) -> set[Entity]:
        """What a Job or the like names in its commands: a Service, a workload or a ConfigMap."""
        found = set()
        for name in {name for template in self._workloads[client] for name in template.addresses}:
            named = {one for one in self._workloads if (one.namespace, one.name) == (client.namespace, name)}
            found |= (
                self._behind(Entity(client.namespace, "Service", name))
                or named
                or self._users(Entity(client.namespace, "ConfigMap", name))
            )
        return found - {client}


def _accounts(binding: Entity, item: Json) -> set[Entity]:
    return {
        Entity(one.get("namespace") or binding.namespace, "ServiceAccount", one["name"])
        for one in item.get("subjects") or []
        if one["kind"] == "ServiceAccount"
    }


def _backends(spec: Json) -> Iterable[str]:
    paths = [path for rule in spec.get("rules", []) for path in rule.get("http", {}).get("paths", [])]
    backends = [spec.get("defaultBackend", {}), *(path["backend"] for path in paths)]
    return [one["service"]["name"] for one in backends if "service" in one]
