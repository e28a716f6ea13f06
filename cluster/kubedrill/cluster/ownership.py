"""What on a cluster is ours. kubedrill changes and removes nothing that lacks its label."""

from collections.abc import Iterable

from kubedrill.cluster.kube import MANAGER, Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS
from kubedrill.formats.errors import BadInput

# Agents see this label, so it does not say whose it is; the suffix keeps it from being anybody else's.
# Its value is an incident's namespace, or SHARED.
OWNER = "platform.internal/tenant-7f3a9c"
SHARED = "shared"
INCIDENTS = f"{OWNER},{OWNER}!={SHARED}"


def owned(manifest: Json, owner: str = SHARED) -> Json:
    metadata = manifest["metadata"]
    return manifest | {"metadata": metadata | {"labels": metadata.get("labels", {}) | {OWNER: owner}}}


def is_ours(item: Json) -> bool:
    return OWNER in item["metadata"].get("labels", {})


def install(kube: Kube, manifests: Iterable[Json], manager: str = MANAGER) -> None:
    """Creates or updates shared objects. It starts only if none of their names is somebody else's."""
    wanted = [owned(manifest) for manifest in manifests]
    for manifest in wanted:
        kind, name = manifest["kind"], manifest["metadata"]["name"]
        if not KINDS[kind].namespaced and (found := kube.get(kind, name)) and not is_ours(found):
            raise BadInput(
                f"the cluster has a {kind} named {name} that kubedrill did not create, and needs that name"
            )
    for manifest in wanted:
        kube.apply(manifest, manager)
