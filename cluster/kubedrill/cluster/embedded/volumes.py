"""Gives each claim a folder on the node that its first pod was scheduled to. Sizes are not enforced."""

import shutil
from pathlib import Path

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.streams import Mirror
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity

PROVISIONER = "storage.internal/local-path"
_MANAGER = "local-path-provisioner"
_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
_NODE = "volume.kubernetes.io/selected-node"


def provision(kube: Kube, nodes: Path) -> None:
    """Runs for ever. `nodes/NAME/lib` is what the node NAME sees as /var/lib."""
    names = [node.name for node in nodes.iterdir()]
    for state in Mirror(kube, "PersistentVolume", "PersistentVolumeClaim").states():
        for claim in state["PersistentVolumeClaim"]:
            notes = claim["metadata"].get("annotations", {})
            ours = notes.get("volume.kubernetes.io/storage-provisioner") == PROVISIONER
            if ours and "volumeName" not in claim["spec"] and notes.get(_NODE) in names:
                _create(kube, claim, nodes / notes[_NODE])
        for volume in state["PersistentVolume"]:
            ours = volume["metadata"].get("annotations", {}).get(_PROVISIONED_BY) == PROVISIONER
            unwanted = volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
            if ours and unwanted and volume["status"]["phase"] == "Released":
                for folder in nodes.glob(f"*/lib/volumes/{volume['metadata']['name']}"):
                    shutil.rmtree(folder, ignore_errors=True)
                kube.delete(Entity.of(volume))


def _create(kube: Kube, claim: Json, node: Path) -> None:
    name = f"pvc-{claim['metadata']['uid']}"
    folder = node / "lib/volumes" / name
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o777)  # The pod's user is not known here.
    on_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [node.name]}
    volume = {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name, "annotations": {_PROVISIONED_BY: PROVISIONER}},
        "spec": {
            "capacity": claim["spec"]["resources"]["requests"],
            "accessModes": claim["spec"]["accessModes"],
            "storageClassName": claim["spec"]["storageClassName"],
            "persistentVolumeReclaimPolicy": "Delete",
            "claimRef": {key: claim["metadata"][key] for key in ("namespace", "name", "uid")},
            "hostPath": {"path": f"/var/lib/volumes/{name}"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
        },
    }
    try:
        kube.create(volume, _MANAGER)
    except ApiError as error:
        # It exists already, or the claim asks for what a folder cannot be and so stays Pending.
        if error.status not in (409, 422):
            raise
