"""The rows of volumes, their claims and their classes."""

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.printers.cells import UNSET, Cells, Printer, age

_MODES = {"ReadWriteOnce": "RWO", "ReadOnlyMany": "ROX", "ReadWriteMany": "RWX", "ReadWriteOncePod": "RWOP"}
_DEFAULT_MARKS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)
_CLASSES = "StorageClass, VolumeAttributesClass"


def _modes(modes: list[str]) -> str:
    return ",".join(short for mode, short in _MODES.items() if mode in modes)


def _phase(item: Json) -> object:
    return "Terminating" if at(item, "metadata.deletionTimestamp") else at(item, "status.phase", "")


def _classes(item: Json) -> Cells:
    older = at(item, "metadata.annotations", {}).get("volume.beta.kubernetes.io/storage-class")
    return [older or at(item, "spec.storageClassName", ""), at(item, "spec.volumeAttributesClassName", UNSET)]


def _claim(item: Json) -> Cells:
    volume = at(item, "spec.volumeName", "")
    granted = [at(item, "status.capacity.storage", "0"), _modes(at(item, "status.accessModes", []))]
    mode = at(item, "spec.volumeMode", UNSET)
    return [_phase(item), volume, *(granted if volume else ["", ""]), *_classes(item), age(item), mode]


def _volume(item: Json) -> Cells:
    claim = at(item, "spec.claimRef")
    return [
        at(item, "spec.capacity.storage", "0"),
        _modes(at(item, "spec.accessModes", [])),
        at(item, "spec.persistentVolumeReclaimPolicy", ""),
        _phase(item),
        f"{claim.get('namespace', '')}/{claim.get('name', '')}" if claim else "",
        *_classes(item),
        at(item, "status.reason", ""),
        age(item),
        at(item, "spec.volumeMode", UNSET),
    ]


class _ClassPrinter(Printer):
    def row(self, item: Json) -> Cells:
        name, *rest = super().row(item)
        is_default = "true" in map(at(item, "metadata.annotations", {}).get, _DEFAULT_MARKS)
        return [f"{name} (default)" if is_default else name, *rest]


def _class(item: Json) -> Cells:
    usual = {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate", "allowVolumeExpansion": False}
    return [at(item, "provisioner", ""), *(at(item, name, value) for name, value in usual.items()), age(item)]


PRINTERS = {
    "PersistentVolumeClaim": Printer(
        f"Name, Status, Volume, Capacity, Access Modes, {_CLASSES}, Age, VolumeMode*", _claim
    ),
    "PersistentVolume": Printer(
        f"Name, Capacity, Access Modes, Reclaim Policy, Status, Claim, {_CLASSES}, Reason, Age, VolumeMode*",
        _volume,
    ),
    "StorageClass": _ClassPrinter(
        "Name, Provisioner, ReclaimPolicy, VolumeBindingMode, AllowVolumeExpansion, Age", _class
    ),
}
