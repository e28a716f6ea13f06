"""Gives each claim a folder on the node that its first pod was scheduled to. Sizes are not enforced."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.streams import Mirror
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity

PROVISIONER = "storage.internal/local-path"
FOLDER = "/var/lib/volumes"
_MANAGER = "local-path-provisioner"
_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
_NODE = "volume.kubernetes.io/selected-node"


def provision(kube: Kube, disks: Mapping[str, Path]) -> None:
    """Runs for ever. `disks` gives each node that it serves the folder that this node sees as FOLDER."""
    for state in Mirror(kube, "PersistentVolume", "PersistentVolumeClaim").states():
        for claim in state["PersistentVolumeClaim"]:
            notes = claim["metadata"].get("annotations", {})
            ours = notes.get("volume.kubernetes.io/storage-provisioner") == PROVISIONER
            if ours and "volumeName" not in claim["spec"] and notes.get(_NODE) in disks:
                _create(kube, claim, notes[_NODE], disks[notes[_NODE]])
        for volume in state["PersistentVolume"]:
            node = node_of(volume)
            unwanted = volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
            if node and node in disks and unwanted and volume["status"]["phase"] == "Released":
                shutil.rmtree(disks[node] / volume["metadata"]["name"], ignore_errors=True)
                kube.delete(Entity.of(volume))


def node_of(volume: Json) -> str | None:
    """Where a volume lies, if it is one of ours."""
    notes = volume["metadata"].get("annotations", {})
    return notes.get(_NODE) if notes.get(_PROVISIONED_BY) == PROVISIONER else None


def _create(kube: Kube, claim: Json, node: str, disk: Path) -> None:
    name = f"pvc-{claim['metadata']['uid']}"
    folder = disk / name
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o777)  # The pod's user is not known here.
    on_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}
    volume = {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name, "annotations": {_PROVISIONED_BY: PROVISIONER, _NODE: node}},
        "spec": {
            "capacity": claim["spec"]["resources"]["requests"],
            "accessModes": claim["spec"]["accessModes"],
            "storageClassName": claim["spec"]["storageClassName"],
            "persistentVolumeReclaimPolicy": "Delete",
            "claimRef": {key: claim["metadata"][key] for key in ("namespace", "name", "uid")},
            "hostPath": {"path": f"{FOLDER}/{name}"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
        },
    }
    try:
        kube.create(volume, _MANAGER)
    except ApiError as error:
        # It exists already, or the claim asks for what a folder cannot be and so stays Pending.
        if error.status not in (409, 422):
            raise
