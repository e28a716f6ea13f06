"""Builds the ground truth, in ITBench's v1 schema, from the plan and from what the snapshot shows."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER, Entity
from kubedrill.formats.plan import Plan
from kubedrill.formats.snapshot import FILES, read_table

# The schema takes only ITBench's own alerts as ids. The description keeps our alert's name.
_NEAREST_ALERT = {
    "RolloutStuck": "PendingPodsDetected",
    **dict.fromkeys(["OrderBacklog", "OrdersLate", "QueueLong"], "RequestLatency"),
    **dict.fromkeys(["CustomersOvercharged", "SalesUnrecorded"], "RequestErrorRate"),
}


def ground_truth(plan: Plan, alerts: list[Json], snapshot: Path, later: Iterable[Json] = ()) -> Json:
    """`later` are objects that came after the snapshot, and may be named too."""
    roots = [root.change.entity for root in plan.roots]
    families = _families(
        [*(json.loads(row["Body"]) for row in read_table(snapshot / FILES["objects"])), *later]
    )
    alerting = [(_workload(plan, alert["labels"]["service"]), alert) for alert in alerts]
    entities = dict.fromkeys([*roots, *(e for e, _ in alerting), *(e for family in families for e in family)])
    # Where faults do harm only together, editing either one repairs it, so each stands for the others.
    paging = [roots[index] for index in plan.loud_roots]
    families += [paging] if plan.expert and plan.expert.together else []
    return {
        "metadata": {"version": "v1"},
        **({"control": True} if plan.is_control else {}),
        "fault": [
            {
                "entity": {"group_id": _id(entity), "kind": entity.kind, "name": entity.name},
                "category": "Change",
                "condition": root.summary,
                "fault_mechanism": "custom",
            }
            for entity, root in zip(roots, plan.roots, strict=True)
        ],
        "alerts": [
            {
                "id": _NEAREST_ALERT.get(alert["labels"]["alertname"], alert["labels"]["alertname"]),
                "group_id": _id(entity),
                "metadata": {
                    "description": f"{alert['labels']['alertname']}: {alert['annotations']['summary']}"
                },
            }
            for entity, alert in alerting
        ],
        "groups": [_group(entity, entity in roots) for entity in entities],
        "aliases": [[_id(entity) for entity in family] for family in families],
        "recommended_actions": [{"solution": {"id": "undo_the_change", "actions": [plan.repair]}}],
    }


def labelled_truth(roots: list[Entity], objects: list[Json], summary: str) -> Json:
    """Of an incident that was not played, so that only its roots are known."""
    families = _families(objects)
    entities = dict.fromkeys([*roots, *(entity for family in families for entity in family)])
    fault = {"category": "Change", "condition": summary, "fault_mechanism": "custom"}
    return {
        "metadata": {"version": "v1"},
        "fault": [{"entity": {"group_id": _id(r), "kind": r.kind, "name": r.name}} | fault for r in roots],
        "alerts": [],
        "groups": [_group(entity, entity in roots) for entity in entities],
        "aliases": [[_id(entity) for entity in family] for family in families],
        "recommended_actions": [],
    }


def _workload(plan: Plan, name: str) -> Entity:
    deployment, stateful = (Entity(plan.namespace, kind, name) for kind in ("Deployment", "StatefulSet"))
    made = {change.entity for change in plan.baseline}
    return stateful if stateful in made and deployment not in made else deployment


def _families(objects: list[Json]) -> list[list[Entity]]:
    """Each workload with the ReplicaSets, Jobs and Pods that it owned at any time."""
    owners = {
        Entity.of(item): Entity(item["metadata"]["namespace"], owner["kind"], owner["name"])
        for item in objects
        if item["kind"] in ("Pod", "ReplicaSet", "Job")
        for owner in item["metadata"].get("ownerReferences", [])
        if owner.get("controller")
    }
    members = defaultdict(list)
    for entity, top in sorted(owners.items()):
        while top in owners:
            top = owners[top]
        members[top].append(entity)
    return [[top, *owned] for top, owned in sorted(members.items())]


def _group(entity: Entity, is_root: bool) -> Json:
    group: Json = {"id": _id(entity), "kind": entity.kind, "name": entity.name}
    if entity.namespace != CLUSTER:
        group["namespace"] = entity.namespace
    return group | ({"root_cause": True} if is_root else {})


def _id(entity: Entity) -> str:
    return f"{entity.name}-{entity.kind.lower()}"
