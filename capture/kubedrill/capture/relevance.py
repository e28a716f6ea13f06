"""Which objects beyond a namespace belong in its snapshot."""

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER_WIDE

BEYOND = ("Node", "PersistentVolume", "StorageClass", *CLUSTER_WIDE)
_FEW_NODES = 50


def bearing_on(namespace: str, items: list[Json]) -> list[Json]:
    """Without others' volumes, and without the nodes of a large cluster that run none of its pods."""
    used = {item.get("spec", {}).get("nodeName") for item in items if item["kind"] == "Pod"}
    few = sum(item["kind"] == "Node" for item in items) <= _FEW_NODES

    def bears(item: Json) -> bool:
        if item["metadata"].get("namespace"):
            return True
        if item["kind"] == "PersistentVolume":
            return claimant(item) == namespace
        return item["kind"] != "Node" or few or item["metadata"]["name"] in used

    return list(filter(bears, items))


def claimant(volume: Json) -> str | None:
    """The namespace that a PersistentVolume is bound to."""
    namespace: str | None = ((volume.get("spec") or {}).get("claimRef") or {}).get("namespace")
    return namespace
