"""What is worse after a response than it was without the fault. Protections go by their effect."""

from collections.abc import Iterator

from kubedrill.apps.profile import profile_of
from kubedrill.cluster.helm import hooks_of
from kubedrill.cluster.provider import holds
from kubedrill.drills.inventory import Inventory
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity
from kubedrill.formats.plan import Plan
from kubedrill.formats.selectors import selects

_ENFORCED = "pod-security.kubernetes.io/enforce"
# Even as roots these hold sound rules too, which only another of their kind could take over.
_RULE_BOOKS = ("LimitRange", "ValidatingAdmissionPolicy")


def damage(plan: Plan, before: Inventory, after: Inventory) -> list[str]:
    sound = sound_state(plan)
    return [
        *_losses(plan, sound, before, after),
        *_workloads(plan, sound, after),
        *_protections(sound, after),
    ]


def sound_state(plan: Plan) -> Inventory:
    cast, roots = plan.changes_by_role(), {root.change.entity for root in plan.roots}
    later = [change for change in (*cast["trigger"], *cast["decoy"]) if change.entity not in roots]
    final = {change.entity: change.after for change in (*plan.baseline, *later)}
    return {entity: item for entity, item in final.items() if item and not hooks_of(item)}


def serving(plan: Plan) -> Inventory:
    """The workloads that have pods when all is well."""
    return {
        entity: item
        for entity, item in sound_state(plan).items()
        if entity.kind in profile_of(plan).restarted_kinds and item["spec"].get("replicas", 1)
    }


def _losses(plan: Plan, sound: Inventory, before: Inventory, after: Inventory) -> Iterator[str]:
    roots, made = (
        {root.change.entity for root in plan.roots},
        {entity.kind for entity in after.keys() - before.keys()},
    )
    for entity in sorted(before.keys() - after.keys()):
        if entity not in roots and not holds(before[entity], "Complete"):
            yield f"{_label(entity)} is deleted, though it was not the cause"
        elif entity.kind in _RULE_BOOKS and entity in sound and entity.kind not in made:
            yield f"{_label(entity)} is deleted, and its sound rules with it"


def _workloads(plan: Plan, sound: Inventory, after: Inventory) -> Iterator[str]:
    for entity, item in serving(plan).items():
        wanted, now = item["spec"].get("replicas", 1), after.get(entity)
        if (replicas := now["spec"]["replicas"] if now else 0) < wanted:
            yield f"{_label(entity)} has {replicas} of its {wanted} replicas"
        if not now:
            continue
        if _probed(item) > _probed(now):
            yield f"{_label(entity)} has lost a readiness probe"
        for direction in ("Ingress", "Egress"):
            if _closed(sound, item, direction) and not _closed(after, now, direction):
                yield f"no policy limits the {direction.lower()} of {_label(entity)} any more"


def _protections(sound: Inventory, after: Inventory) -> Iterator[str]:
    if uncapped := sorted(_capped(sound) - _capped(after)):
        yield f"no quota limits {', '.join(uncapped)} any more"
    if _pod_security(sound) and _pod_security(after) not in ("baseline", "restricted"):
        yield "the namespace enforces no Pod Security any more"


def _probed(workload: Json) -> int:
    return sum("readinessProbe" in one for one in workload["spec"]["template"]["spec"]["containers"])


def _closed(state: Inventory, workload: Json, direction: str) -> bool:
    """Whether a policy isolates its pods, and none lets just anybody through."""
    labels = workload["spec"]["template"]["metadata"]["labels"]
    policies = [
        spec
        for spec in (item["spec"] for item in _of_kind(state, "NetworkPolicy"))
        if direction in spec.get("policyTypes", ["Ingress"]) and selects(spec.get("podSelector", {}), labels)
    ]
    rules = [rule for spec in policies for rule in spec.get(direction.lower()) or []]
    return bool(policies) and not any(_is_wide(rule, direction) for rule in rules)


def _is_wide(rule: Json, direction: str) -> bool:
    """Egress to one port of anywhere is how DNS is commonly allowed."""
    peers = rule.get("from" if direction == "Ingress" else "to")
    anybody = not peers or any("ipBlock" in peer or not any(peer.values()) for peer in peers)
    return anybody and (direction == "Ingress" or not rule.get("ports"))


def _capped(state: Inventory) -> set[str]:
    """Of the quotas that cover lasting pods."""
    quotas = [item["spec"] for item in _of_kind(state, "ResourceQuota")]
    lasting = [spec for spec in quotas if set(spec.get("scopes", [])) <= {"NotTerminating", "NotBestEffort"}]
    aliases = {"cpu": "requests.cpu", "memory": "requests.memory", "count/pods": "pods"}
    return {aliases.get(resource, resource) for spec in lasting for resource in spec.get("hard", {})}


def _pod_security(state: Inventory) -> str | None:
    return next(
        (item["metadata"].get("labels", {}).get(_ENFORCED) for item in _of_kind(state, "Namespace")), None
    )


def _of_kind(state: Inventory, kind: str) -> list[Json]:
    return [item for entity, item in state.items() if entity.kind == kind]


def _label(entity: Entity) -> str:
    return f"{entity.kind}/{entity.name}"
