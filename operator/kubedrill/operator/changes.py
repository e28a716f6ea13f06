"""Makes a change on the cluster. The baseline, faults, triggers and undos all go this one way."""

import threading

import jsonpatch
from pydantic import BaseModel

from kubedrill.cluster.images.catalogue import relocated
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.entity import Entity
from kubedrill.formats.incident import Change


def make(kube: Kube, change: Change, registry: str, stop: threading.Event | None = None) -> None:
    """Touches only the fields that differ, so that an undo leaves later changes to the object in place."""
    change = located(change, registry)
    entity = change.entity
    if change.after is None:
        kube.delete(entity)
        until_clear(lambda: f"{entity} is not gone" if kube.get(*_address(entity)) else None, 60, stop)
    elif change.before is None:
        kube.create(change.after, change.manager)
    elif operations := jsonpatch.make_patch(change.before, change.after).patch:
        kube.patch(entity, operations, change.manager)
    if change.after and entity.kind == "ResourceQuota":
        until_clear(lambda: _quota_lags(kube, entity), 60, stop)


def located[M: BaseModel](planned: M, registry: str) -> M:
    """With its images named as a cluster pulls them. What is stored is the same on every cluster."""
    return planned.model_validate_json(relocated(planned.model_dump_json(), registry))


def _quota_lags(kube: Kube, entity: Entity) -> str | None:
    """Admission goes by a quota's status, which a controller copies from its spec."""
    quota = kube.get(*_address(entity)) or {}
    in_force = quota.get("status", {}).get("hard") == quota.get("spec", {}).get("hard")
    return None if in_force else f"{entity} is not in force"


def _address(entity: Entity) -> tuple[str, str, str]:
    return entity.kind, entity.name, entity.namespace
