"""Creates, finds and removes kind clusters. Each has a folder in the cache, with its own kubeconfig."""

import fcntl
import platform
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from kubedrill.cluster import clients, engine, manifests, tools
from kubedrill.cluster.addons.installation import add_registry
from kubedrill.cluster.images.build import image_store
from kubedrill.cluster.kind import keeper
from kubedrill.cluster.kind.nodes import Nodes
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.options import DEFAULTS, ClusterOptions
from kubedrill.cluster.provider import Cluster, Prerequisite, unready_nodes
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import BadInput

# Of an engine that was given 4 GiB, some goes to its kernel.
LEAST_MEMORY = 3.5 * 2**30
INOTIFY = Path("/proc/sys/fs/inotify")
# Ubuntu's defaults are 128 and 8192, which kind's list of known issues calls too low for several nodes.
_INOTIFY_NEEDS = {"max_user_instances": 512, "max_user_watches": 65536}


class Kind:
    name = "kind"

    def __init__(self, options: ClusterOptions = DEFAULTS) -> None:
        self._home = paths.cache() / "kind"
        self._node_image = options.node_image or clients.NODE_IMAGE
        self._nodes = options.nodes
        self._keepers: dict[str, subprocess.Popen[bytes]] = {}

    def checks(self) -> list[Prerequisite]:
        try:
            tools.host_subdir()
            docker = engine.connect()
        except BadInput as error:
            return [Prerequisite.failed("docker", error)]
        command = shutil.which("docker")
        return [
            Prerequisite("docker", True, f"{docker.version} for {docker.architecture}, at {docker.address}"),
            Prerequisite(
                "docker CLI", bool(command), command or "not found", "kind runs it, so put it on PATH"
            ),
            Prerequisite(
                "memory",
                docker.memory >= LEAST_MEMORY,
                f"the engine has {docker.memory / 2**30:.1f} GiB",
                "give it 4 GiB: in Docker Desktop's settings, or with `colima start --memory 4`",
            ),
            *self._inotify(docker),
        ]

    def _inotify(self, docker: engine.Engine) -> list[Prerequisite]:
        """Every node draws on root's allowance. An engine in a virtual machine has that machine's."""
        if docker.kernel != platform.release() or not INOTIFY.is_dir():
            return []
        found = {name: int((INOTIFY / name).read_text()) for name in _INOTIFY_NEEDS}
        low = {name: least for name, least in _INOTIFY_NEEDS.items() if found[name] < least}
        finding = ", ".join(f"{name} is {value}" for name, value in found.items())
        raising = " ".join(f"fs.inotify.{name}={least}" for name, least in low.items())
        remedy = f'pods may fail with "too many open files". Use --nodes 1, or: sudo sysctl {raising}'
        return [
            Prerequisite(
                "inotify", True, finding, remedy, warns=bool(low) and len(self._config()["nodes"]) > 1
            )
        ]

    def start(self, *, keep: bool, progress: tools.Progress) -> Cluster:
        docker = engine.connect()
        clients.kind(progress)
        image_store(docker.architecture, progress)
        docker.require(self._node_image, docker.architecture, progress)
        self.sweep()
        for check in (check for check in self._inotify(docker) if check.warns):
            progress(f"warning: inotify's {check.finding}, so {check.remedy}")
        progress("Starting the kind cluster")
        folder = self._home / f"site-{secrets.token_hex(3)}"  # Agents see this in the nodes' names.
        try:
            guard = self._guard(folder)
            self._create(Nodes(docker, folder.name), folder, progress)
            kube = self._describe(folder, "").connect()
            lift_kindnets_limits(kube)
            until_clear(lambda: unready_nodes(kube, len(self._config()["nodes"])), 180)
            registry = add_registry(kube, progress)
            if keep and guard.stdin:
                (folder / keeper.KEPT).write_text(registry)
                guard.stdin.write(b"k")
        except BaseException:
            self._remove(folder)
            raise
        return self._describe(folder, registry)

    def kept(self) -> Cluster | None:
        for marker in self._home.glob(f"*/{keeper.KEPT}"):
            if (docker := _engine()) and Nodes(docker, marker.parent.name).containers():
                return self._describe(marker.parent, marker.read_text())
        return None

    def stop(self, cluster: Cluster) -> None:
        self._remove(self._home / cluster.name)

    def sweep(self) -> None:
        folders = [folder for folder in self._home.glob("site-*") if not keeper.is_guarded(folder)]
        if folders and (docker := _engine()):
            for folder in folders:
                if not ((folder / keeper.KEPT).exists() and Nodes(docker, folder.name).containers()):
                    keeper.remove(folder)

    def _guard(self, folder: Path) -> subprocess.Popen[bytes]:
        """The folder appears with its lock held, so that no sweep takes it for a leftover."""
        with paths.staging(self._home) as staged, (staged / keeper.LOCK).open("w") as lock:
            staged.chmod(0o700)
            fcntl.flock(lock, fcntl.LOCK_EX)
            paths.publish(staged, folder)
            self._keepers[folder.name] = subprocess.Popen(
                [sys.executable, "-m", keeper.__name__, folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                pass_fds=[lock.fileno()],
                start_new_session=True,  # Ctrl-C must not interrupt the one who cleans up.
            )
        return self._keepers[folder.name]

    def _create(self, nodes: Nodes, folder: Path, progress: tools.Progress) -> None:
        with engine.reporting("create a network"):
            # Without masquerading, no answer from beyond the engine's machine can reach a node.
            options = {"com.docker.network.bridge.enable_ip_masquerade": "false"}
            nodes.docker.client.networks.create(nodes.cluster, options=options)
        (folder / "config.yaml").write_text(yaml.safe_dump(self._config()))
        files = ("--config", folder / "config.yaml", "--kubeconfig", folder / "kubeconfig")
        nodes.kind("create", "cluster", "--image", self._node_image, *files, progress=progress)

    def _config(self) -> Json:
        config: Json = yaml.safe_load(paths.shipped("kind-config.yaml").read_bytes())
        if self._nodes:
            first, *_, worker = config["nodes"]
            config["nodes"] = [first, *(dict(worker) for _ in range(self._nodes - 1))]
        return config

    def _remove(self, folder: Path) -> None:
        if guard := self._keepers.pop(folder.name, None):
            guard.communicate()
        if folder.exists():
            keeper.remove(folder)

    def _describe(self, folder: Path, registry: str) -> Cluster:
        return Cluster(self.name, folder.name, registry, folder / "kubeconfig", clients.kubectl())


def lift_kindnets_limits(kube: Kube) -> None:
    """kindnet judges each new connection in user space, and a shop opens one for every call.

    Its limits of 100m and 50Mi would throttle that, and kind has since dropped both.
    """
    if daemon := kube.get("DaemonSet", "kindnet", "kube-system"):
        limited = [
            {"op": "remove", "path": f"/spec/template/spec/containers/{index}/resources/limits"}
            for index, container in enumerate(daemon["spec"]["template"]["spec"]["containers"])
            if "limits" in container.get("resources", {})
        ]
        kube.patch(Entity.of(daemon), limited)
        manifests.await_ready(kube, "kube-system", kind="DaemonSet")


def _engine() -> engine.Engine | None:
    try:
        return engine.connect()
    except BadInput:
        return None
