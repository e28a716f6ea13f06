"""Puts addons on a cluster."""

from kubedrill.cluster import addons, manifests, ownership, tools
from kubedrill.cluster.addons import volumes
from kubedrill.cluster.images.build import image_store
from kubedrill.cluster.images.catalogue import OPERATOR
from kubedrill.cluster.kind.nodes import Nodes
from kubedrill.cluster.kube import Kube
from kubedrill.formats import paths
from kubedrill.formats.scenario import Need

REMEDIES: dict[Need, str] = {"network-policy": "enforcer", "volumes": "volumes"}


def add(kube: Kube, registry: str, names: list[str], progress: tools.Progress) -> None:
    progress(f"Installing our {' and '.join(names)}")
    objects = manifests.render(
        "addons.yaml", registry, names=names, addons=addons, volumes=volumes, edition=registry.split("/")[-1]
    )
    ownership.install(kube, objects, "helm")  # Snapshots show the StorageClass, and who wrote it.
    manifests.await_ready(kube, addons.NAMESPACE, kind="DaemonSet")


def add_registry(kube: Kube, progress: tools.Progress) -> str:
    """Copies the images to each node of a kind cluster, and serves them there. Returns where."""
    nodes = Nodes.of(kube)
    store = image_store(nodes.docker.architecture, progress)
    registry = f"localhost:{addons.REGISTRY_PORT}/{store.edition}"
    progress("Loading the images into the nodes")
    nodes.copy(store.path, addons.STORE)
    with paths.staging(paths.cache()) as folder:
        with (archive := folder / "first.tar").open("wb") as stream:
            store.archive(
                stream, registry, [OPERATOR]
            )  # The registry cannot serve the image that it runs in.
        nodes.load(archive, progress)
    add(kube, registry, ["registry"], progress)
    return registry


def remove_registry_files(kube: Kube) -> None:
    ctr = "ctr --namespace k8s.io images"
    ours = f"{ctr} list --quiet | grep ^localhost:{addons.REGISTRY_PORT}/"
    Nodes.of(kube).run(f"rm -rf {addons.STORE} && {ours} | xargs -r {ctr} remove")
