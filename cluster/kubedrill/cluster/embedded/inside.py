"""The first program in the cluster's namespaces. It starts every part, and ends when any of them does."""

import os
import queue
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from kubedrill.cluster import manifests, tools
from kubedrill.cluster.addons import maintenance, network_policy, registry, volumes
from kubedrill.cluster.embedded import cgroups, layout, relay
from kubedrill.cluster.embedded.state import State
from kubedrill.cluster.images.catalogue import REGISTRY
from kubedrill.cluster.images.store import Store
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.waiting import stretched, until_clear

FILES = Path(__file__).with_name("files")
NODE_FILES = ("containerd.toml", "hosts.toml", "kubelet.yaml", "kube-proxy.yaml", "pods.conflist")
_RESTART_SECONDS = 2


class Parts:
    """Threads and processes that must all keep running."""

    def __init__(self, logs: Path) -> None:
        self._logs = logs
        self.failures: queue.Queue[str] = queue.Queue()

    def thread(self, name: str, work: Callable[[], object], *, ends: bool = False) -> None:
        def run() -> None:
            try:
                outcome = work()
                if not ends:
                    self.failures.put(f"{name} ended. {outcome or ''}")
            except Exception:
                self.failures.put(f"{name} failed: {traceback.format_exc()}")

        threading.Thread(target=run, daemon=True).start()

    def controller(self, name: str, work: Callable[[], None]) -> None:
        """It starts afresh whenever the API refuses it or is too busy to answer, as its pod would on kind."""

        def run() -> None:
            while True:
                try:
                    return work()
                except ApiError as error:
                    with (self._logs / f"{name}.log").open("a") as log:
                        print(error, file=log)
                    time.sleep(_RESTART_SECONDS)

        self.thread(name, run)

    def process(self, name: str, *command: str) -> None:
        log = self._logs / f"{name}.log"

        def run() -> str:
            with log.open("w") as stream:
                subprocess.run(command, stdout=stream, stderr=stream)
            return "\n".join(log.read_text(errors="replace").splitlines()[-4:])

        self.thread(name, run)


def bring_up(state: State, listener: socket.socket, parts: Parts) -> None:
    settings = state.settings()
    _script("prepare.sh", str(state.folder), settings.tools, settings.logs)
    os.environ["PATH"] = f"{tools.TOOLS_PREFIX}/bin:{os.environ['PATH']}"
    os.environ["GOGC"] = "200"  # The daemons are all Go: some memory buys much of their CPU time back.
    # Each mostly waits, and would keep a thread spinning on every core that it may use.
    os.environ["GOMAXPROCS"] = str(max(1, len(os.sched_getaffinity(0)) // 2))
    os.chdir("/run/cluster/pki")

    _start(parts, "etcd")
    _start(parts, "kube-apiserver")
    parts.thread("relay", lambda: relay.serve(listener, layout.FIRST.address, layout.API_PORT))
    images = Path(settings.images)
    parts.thread(
        "registry",
        lambda: registry.serve(Store(images), images.parent, layout.FIRST.address, layout.REGISTRY_PORT),
    )

    kube = Kube(Path("/run/cluster/pki/admin.kubeconfig"))
    until_clear(lambda: _unanswered(kube), 120)
    _start(parts, "kube-controller-manager")
    _start(parts, "kube-scheduler")
    for manifest in manifests.render("embedded.yaml", layout=layout):
        kube.create(manifest, "kubeadm")
    for node in layout.NODES:
        _start_node(state, node, parts)
    parts.controller(
        "network-policy", lambda: network_policy.enforce(kube, [[*_on(n), "nft"] for n in layout.NODES])
    )
    disks = {node.name: state.folder / "nodes" / node.name / "lib/volumes" for node in layout.NODES}
    parts.controller("volumes", lambda: volumes.provision(kube, disks))
    parts.controller("maintenance", lambda: maintenance.drain_on_request(kube))


def _script(name: str, *arguments: str) -> None:
    subprocess.run(
        ["sh", "-c", manifests.render_text(FILES / name, layout=layout), name, *arguments], check=True
    )


def _start(parts: Parts, program: str) -> None:
    lines = manifests.render_text(FILES / f"{program}.flags", layout=layout, stretched=stretched).splitlines()
    parts.process(program, program, *(line for line in lines if not line.startswith("#")))


def _start_node(state: State, node: layout.Node, parts: Parts) -> None:
    folder = state.folder / "nodes" / node.name
    for name in ("config", "lib", "log"):
        (folder / name).mkdir(parents=True)
    # The kubelet leaves pods the lower of the kernel's two limits, less what it is told to reserve.
    tasks = min(int(Path("/proc/sys/kernel", name).read_text()) for name in ("pid_max", "threads-max"))
    reserved = max(0, tasks - node.pids) if node.pids else 0
    values = {"node": node, "registry": REGISTRY, "reserved_pids": reserved, "unified": cgroups.is_unified()}
    for name in NODE_FILES:
        (folder / "config" / name).write_text(manifests.render_text(FILES / name, layout=layout, **values))
    parts.process(
        node.name,
        *cgroups.joining(state.groups(node.name)),
        *_on(node),
        *("unshare", "--mount", "--uts", "--cgroup"),
        *("bash", str(FILES / "node.sh"), node.name, node.address, REGISTRY, sys.executable),
    )


def _on(node: layout.Node) -> list[str]:
    """The start of a command line that runs in the node's network. The first node's is our own."""
    return [] if node == layout.FIRST else ["nsenter", f"--net=/run/netns/{node.name}"]


def _unanswered(kube: Kube) -> str | None:
    try:
        kube.read("GET", "/readyz")
        kube.read("GET", "/api/v1/namespaces/kube-system")
    except ApiError as error:
        return str(error)
    return None


def main(state: State, listener: socket.socket) -> None:
    parts = Parts(Path(state.settings().logs))
    parts.thread("start-up", lambda: bring_up(state, listener, parts), ends=True)
    print(parts.failures.get(), file=sys.stderr, flush=True)
    os._exit(1)


if __name__ == "__main__":
    main(State(Path(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
