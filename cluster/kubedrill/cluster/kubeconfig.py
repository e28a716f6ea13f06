"""A cluster of the user's, named by its context. kubedrill neither starts nor stops it."""

import re
from collections import Counter
from importlib.metadata import version

from kubedrill.cluster import clients, engine, site, tools
from kubedrill.cluster.addons.installation import add_registry
from kubedrill.cluster.images.build import image_store
from kubedrill.cluster.kube import ApiError, Kube, contexts
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.provider import Cluster, Prerequisite
from kubedrill.formats.documents import suggestion
from kubedrill.formats.errors import BadInput

OLDEST = (1, 31)  # The first in which a resource's own fields can be selected on.
_REGISTRY = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+|[\w-]+(?=:))(:\d+)?(/[a-z0-9]+([._-]+[a-z0-9]+)*)*")


class Kubeconfig:
    name = "kubeconfig"

    def __init__(self, options: ClusterOptions) -> None:
        if not options.context:
            raise BadInput("name the cluster with --context NAME: your current context is never assumed")
        if options.registry and options.add_registry:
            raise BadInput("give either --registry or --add registry")
        self._context = options.context
        self._registry = options.registry and _checked_registry(options.registry)
        self._own_registry = options.add_registry

    def checks(self) -> list[Prerequisite]:
        if self._context not in (known := contexts()):
            remedy = suggestion(self._context, known).strip() or f"there are: {', '.join(known) or 'none'}"
            return [
                Prerequisite("context", False, f"your kubeconfig has no context {self._context!r}", remedy)
            ]
        try:
            about = self.connect().call("GET", "/version")
        except ApiError as error:
            return [
                Prerequisite("context", False, str(error), f"try `kubectl --context {self._context} version`")
            ]
        recent = (int(about["major"]), int(about["minor"].rstrip("+"))) >= OLDEST
        remedy = f"use Kubernetes {OLDEST[0]}.{OLDEST[1]} or later"
        return [
            Prerequisite("context", recent, f"{self._context} runs Kubernetes {about['gitVersion']}", remedy)
        ]

    def connect(self) -> Kube:
        return Kube(context=self._context)

    def start(self, *, keep: bool, progress: tools.Progress) -> Cluster:
        return Cluster(self.name, self._context, self._supply(progress), kubectl=clients.kubectl(progress))

    def kept(self) -> None:
        return None

    def stop(self, cluster: Cluster) -> None:
        """What was installed stays for the next run, until `cluster uninstall`."""

    def sweep(self) -> None:
        """Nothing of this cluster is on this machine."""

    def _supply(self, progress: tools.Progress) -> str:
        """Gets the images to where the nodes can pull them, and says where that is."""
        kube = self.connect()
        known = site.load(kube)
        if self._own_registry:
            return add_registry(kube, progress)
        if self._registry:
            kinds = Counter(node["status"]["nodeInfo"]["architecture"] for node in kube.items("Node"))
            if len(kinds) != 1:
                raise BadInput(
                    f"the nodes must share one architecture, but are: {', '.join(kinds) or 'none'}"
                )
            store = image_store(next(iter(kinds)), progress)
            registry = f"{self._registry}/{store.edition}"
            if not known or known.registry != registry:
                engine.push(store, registry, progress)
            return registry
        if not known or known.kubedrill != version("kubedrill"):
            raise BadInput(
                f"the cluster {self._context} does not have this version's images. Name a registry that its "
                "nodes pull from with --registry, or give a kind cluster ours: "
                f"kubedrill cluster install --context {self._context} --add registry"
            )
        return known.registry


def _checked_registry(given: str) -> str:
    registry = re.sub("^https?://", "", given.strip()).rstrip("/")
    if not _REGISTRY.fullmatch(registry):
        raise BadInput(f"--registry should be HOST[:PORT][/lower-case/path], but is {given!r}")
    site.require_neutral(registry)
    return registry
