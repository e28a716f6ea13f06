"""Starts, finds and stops embedded clusters."""

import fcntl
import os
import secrets
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from kubedrill.cluster import clients, manifests, tools
from kubedrill.cluster.embedded import cgroups, credentials, layout, requirements
from kubedrill.cluster.embedded.state import EmbeddedConfig, State
from kubedrill.cluster.images.build import image_store
from kubedrill.cluster.images.catalogue import REGISTRY
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.options import DEFAULTS, ClusterOptions
from kubedrill.cluster.provider import Cluster, Prerequisite, unready_nodes
from kubedrill.cluster.waiting import SLOWDOWN, stretched, until_clear
from kubedrill.formats import paths
from kubedrill.formats.errors import KubedrillError

START_SECONDS = 180


class Embedded:
    name = "embedded"

    def __init__(self, _options: ClusterOptions = DEFAULTS) -> None:
        self._home = paths.cache() / "clusters"
        self._keepers: dict[str, subprocess.Popen[bytes]] = {}

    def checks(self) -> list[Prerequisite]:
        return requirements.checks()

    def start(self, *, keep: bool, progress: tools.Progress) -> Cluster:
        with ThreadPoolExecutor(1) as pool:
            programs = pool.submit(tools.host_tools, "cluster", progress)
            pool.submit(clients.kubectl, progress)
            images = image_store("amd64", progress)
        self.sweep()
        progress("Starting the embedded cluster")
        state = State(self._home / secrets.token_hex(4))
        logs = paths.cache() / "logs" / state.folder.name
        groups = [str(parent / f"embedded-{state.folder.name}") for parent in cgroups.parents()]
        settings = EmbeddedConfig(str(programs.result()), str(images.path), str(logs), groups)
        cluster = self._describe(state)
        try:
            keeper = self._launch(state, settings)
            _await_ready(cluster.connect(), keeper, logs)
            if keep and keeper.stdin:
                state.kept.touch()
                keeper.stdin.write(b"k")
        except BaseException:
            self.stop(cluster)
            raise
        return cluster

    def kept(self) -> Cluster | None:
        states = [State(marker.parent) for marker in self._home.glob("*/kept")]
        return next((self._describe(state) for state in states if state.is_alive()), None)

    def stop(self, cluster: Cluster) -> None:
        state = State(self._home / cluster.name)
        if keeper := self._keepers.pop(cluster.name, None):
            keeper.terminate()
            keeper.communicate()
        elif state.is_alive():
            with suppress(ProcessLookupError, FileNotFoundError):
                os.kill(int(state.lock.read_text()), signal.SIGTERM)
            until_clear(lambda: f"{cluster.name} is still stopping" if state.is_alive() else None, 90)
        self.sweep()

    def sweep(self) -> None:
        with self._guard():
            for state in map(State, self._home.iterdir()):
                if not state.is_alive():
                    state.remove()

    def _guard(self) -> FileLock:
        """Keeps a sweep from taking a folder whose keeper is about to start."""
        self._home.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self._home}.lock")

    def _launch(self, state: State, settings: EmbeddedConfig) -> subprocess.Popen[bytes]:
        with self._guard(), socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
            state.folder.mkdir(mode=0o700)
            Path(settings.logs).mkdir(mode=0o700, parents=True)
            state.save(settings)
            credentials.issue(state.folder, listener.getsockname()[1])
            with state.lock.open("w") as lock, Path(settings.logs, "cluster.log").open("w") as log:
                fcntl.flock(lock, fcntl.LOCK_EX)
                keeper = self._keepers[state.folder.name] = subprocess.Popen(
                    [
                        sys.executable,
                        "-m",
                        "kubedrill.cluster.embedded.keeper",
                        state.folder,
                        str(listener.fileno()),
                    ],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    bufsize=0,
                    cwd="/",
                    env={
                        "PATH": layout.search_path(),
                        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
                        SLOWDOWN: str(stretched(1)),
                    },
                    umask=0o022,
                    pass_fds=[listener.fileno(), lock.fileno()],
                    start_new_session=True,  # Ctrl-C must not interrupt the one who cleans up.
                )
                lock.write(str(keeper.pid))
        return keeper

    def _describe(self, state: State) -> Cluster:
        return Cluster(self.name, state.folder.name, REGISTRY, state.folder / "kubeconfig", clients.kubectl())


def _await_ready(kube: Kube, keeper: subprocess.Popen[bytes], logs: Path) -> None:
    try:
        until_clear(lambda: _obstacle(kube, keeper, logs), START_SECONDS)
        manifests.await_ready(kube, "kube-system")
    except KubedrillError as error:
        saved = logs.rename(f"{logs}-failed")  # Out of the way of the clean-up.
        raise KubedrillError(
            f"the embedded cluster did not start: {error}\nIts logs are in {saved}"
        ) from error


def _obstacle(kube: Kube, keeper: subprocess.Popen[bytes], logs: Path) -> str | None:
    if keeper.poll() is not None:
        raise KubedrillError("\n".join((logs / "cluster.log").read_text(errors="replace").splitlines()[-8:]))
    return unready_nodes(kube, len(layout.NODES))
