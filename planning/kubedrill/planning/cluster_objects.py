"""The objects beyond its namespace that every drill has, so that a responder's rights on them are no clue."""

import random
from dataclasses import replace

from kubedrill.apps.names import shared_names
from kubedrill.cluster import manifests
from kubedrill.cluster.ownership import owned
from kubedrill.formats.entity import CLUSTER, POLICY_BINDING, Entity
from kubedrill.formats.plan import Change
from kubedrill.planning.draws import Draw
from kubedrill.planning.editor import MANAGERS, merge

_ROLES = {
    "ValidatingAdmissionPolicy": "policy",
    "ValidatingWebhookConfiguration": "policy",
    "PriorityClass": "priority",
}
# A responder may edit a policy. A namespace selector would not keep it from objects that have no namespace.
_EVERY = {field: ["*"] for field in ("apiGroups", "apiVersions", "resources", "operations")}
_CONFINED = {"spec": {"matchResources": {"excludeResourceRules": [_EVERY | {"scope": "Cluster"}]}}}


def with_cluster_objects(draw: Draw) -> Draw:
    """Its plan, with a harmless object by each name that it does not use."""
    plan, rng = draw.plan, random.Random(draw.plan.namespace)
    used = {change.entity for change in plan.beyond_namespace()}
    policies, webhooks, priorities = (
        [name for name in shared_names(plan.namespace, role) if Entity(CLUSTER, kind, name) not in used]
        for kind, role in _ROLES.items()
    )
    harmless = manifests.render(
        "drill/cluster-objects.yaml",
        namespace=plan.namespace,
        policies=policies,
        bound=[
            name
            for name in policies
            if Entity(CLUSTER, POLICY_BINDING, name) not in used and rng.random() < 0.4
        ],
        webhooks=webhooks,
        priorities=priorities,
        pick=rng.choice,
    )
    namespace, *rest = plan.baseline
    ours = [
        Change(before=None, after=owned(one, plan.namespace), manager=rng.choice(MANAGERS))
        for one in harmless
    ]
    shared = [*ours, *(change for change in rest if change.entity.namespace == CLUSTER)]
    rng.shuffle(shared)
    local = [change for change in rest if change.entity.namespace != CLUSTER]
    baseline = [namespace, *map(_confined, shared), *local]
    return replace(draw, plan=plan.model_copy(update={"baseline": baseline}))


def _confined(change: Change) -> Change:
    if change.entity.kind != POLICY_BINDING:
        return change
    return change.model_copy(update={"after": merge(change.after, _CONFINED)})
