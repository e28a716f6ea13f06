"""A root is drawn on what it acts on, whatever its kind."""

import pytest
import yaml

from kubedrill.formats import scenario
from kubedrill.formats.entity import Entity
from kubedrill.formats.plan import Recipe
from kubedrill.planning.draws import draw
from kubedrill.scoring.reach import ObjectLinks

EVERYTHING = "the whole namespace"
OBJECTS = """
- kind: Deployment
  metadata: {name: web}
  spec: {template: {metadata: {labels: {app: web}}, spec: {containers: []}}}
- kind: StatefulSet
  metadata: {name: db}
  spec:
    template: {metadata: {labels: {app: db}}, spec: {containers: []}}
    volumeClaimTemplates: [{metadata: {name: data}}]
- kind: Pod
  metadata: {name: db-0, labels: {app: db}, ownerReferences: [{kind: StatefulSet, name: db}]}
  spec: {nodeName: node-2}
- {kind: PersistentVolumeClaim, metadata: {name: data-db-0}, spec: {volumeName: pv-1, storageClassName: fast}}
- {kind: Service, metadata: {name: site}, spec: {selector: {app: web}}}
- {kind: Ingress, metadata: {name: public}, spec: {defaultBackend: {service: {name: site}}}}
- kind: HorizontalPodAutoscaler
  metadata: {name: auto}
  spec: {scaleTargetRef: {kind: Deployment, name: web}}
- {kind: PodDisruptionBudget, metadata: {name: budget}, spec: {selector: {matchLabels: {app: db}}}}
- {kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}}}
"""


def reached(items, root, services):
    links = ObjectLinks()
    for item in items:
        links.see(item)
    reach = links.reach(str(root), root, services)
    return EVERYTHING if reach.whole_namespace else ", ".join(reach.services)


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("network-policy-block", "NetworkPolicy", "postgres"),
        ("broken-rollout", "Deployment", "order-worker"),
        ("service-deleted", "Service", "inventory"),
        ("retry-storm", "ConfigMap", "cart"),
        ("malformed-live-setting", "ConfigMap", "checkout"),
        ("secret-key-renamed", "Secret", "catalog, checkout, inventory, order-worker, payment, postgres"),
        ("claim-deleted", "PersistentVolumeClaim", "order-worker"),
        ("account-deleted", "ServiceAccount", "checkout"),
        ("role-loses-verb", "Role", "checkout"),
        ("binding-wrong-subject", "RoleBinding", "checkout"),
        ("priority-class-deleted", "PriorityClass", "storefront"),
        ("job-holds-table-lock", "Job", "postgres"),
        ("schedule-scales-down", "CronJob", "catalog"),
        ("sync-agent-reverts-config", "StatefulSet", "checkout"),
        ("quota-exhaustion", "ResourceQuota", EVERYTHING),
        ("admission-policy-too-strict", "ValidatingAdmissionPolicy", EVERYTHING),
    ],
)
def test_a_root_of_the_catalogue(name, kind, expected):
    plan = draw(scenario.find(name), 1, Recipe(fixed_names=True)).plan
    (root,) = (root.change for root in plan.roots)
    items = [
        item for one in (*plan.baseline, root, *plan.triggers) for item in (one.before, one.after) if item
    ]
    services = {one.entity.name for one in plan.baseline if one.entity.kind == "Deployment"}
    assert (root.entity.kind, reached(items, root.entity, services)) == (kind, expected)


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        ("team/Ingress/public", "web"),
        ("team/HorizontalPodAutoscaler/auto", "web"),
        ("team/PodDisruptionBudget/budget", "db"),
        ("team/NetworkPolicy/deny", EVERYTHING),
        ("cluster/PersistentVolume/pv-1", "db"),
        ("cluster/StorageClass/fast", "db"),
        ("cluster/Node/node-2", "db"),
        ("team/Certificate/site", ""),
    ],
)
def test_a_root_that_a_team_labelled(root, expected):
    items = [
        item | {"metadata": item["metadata"] | {"namespace": "team"}} for item in yaml.safe_load(OBJECTS)
    ]
    assert reached(items, Entity(*root.split("/")), {"web", "db"}) == expected
