"""Makes a change on the cluster. The baseline, faults, triggers and undos all go this one way."""

import threading

import jsonpatch
from pydantic import BaseModel

from kubedrill.cluster.images.catalogue import relocated
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity
from kubedrill.formats.plan import Change

# An object is replaced to change these.
_FIXED = {"PersistentVolumeClaim": "spec", "PriorityClass": "value"}
# One of these goes on doing harm until its pods have gone.
_WORKLOADS = ("CronJob", "DaemonSet", "Deployment", "Job", "StatefulSet")


def make(
    kube: Kube,
    change: Change,
    registry: str,
    stop: threading.Event | None = None,
    *,
    over_edits: bool = False,
) -> None:
    """Touches only the fields that differ, so that an undo leaves later changes to the object in place.

    With `over_edits`, a field is set even if somebody has removed it since.
    """
    change = located(change, registry)
    entity = change.entity
    before, after, fixed = change.before, change.after, _FIXED.get(entity.kind, "kind")
    if before and after and before.get(fixed) == after.get(fixed):
        if operations := jsonpatch.make_patch(before, after).patch:
            kube.patch(entity, list(map(_setting, operations)) if over_edits else operations, change.manager)
    else:
        if before:
            kube.delete(entity, dependents_first=entity.kind in _WORKLOADS)
            until_clear(lambda: f"{entity} is not gone" if kube.get(*_address(entity)) else None, 60, stop)
        if after:
            kube.create(after, change.manager)
    if after and entity.kind == "ResourceQuota":
        until_clear(lambda: _quota_lags(kube, entity), 60, stop)


def located[M: BaseModel](planned: M, registry: str) -> M:
    """With its images named as a cluster pulls them. What is stored is the same on every cluster."""
    return planned.model_validate_json(relocated(planned.model_dump_json(), registry))


def _setting(operation: Json) -> Json:
    """To add to a mapping is to set a key, whether it is there or not. To add to a list would insert."""
    is_key = not operation["path"].rpartition("/")[2].isdigit()
    return operation | {"op": "add"} if operation["op"] == "replace" and is_key else operation


def _quota_lags(kube: Kube, entity: Entity) -> str | None:
    """Admission goes by a quota's status, which a controller copies from its spec."""
    quota = kube.get(*_address(entity)) or {}
    in_force = quota.get("status", {}).get("hard") == quota.get("spec", {}).get("hard")
    return None if in_force else f"{entity} is not in force"


def _address(entity: Entity) -> tuple[str, str, str]:
    return entity.kind, entity.name, entity.namespace
