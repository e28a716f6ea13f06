"""Removes a kind cluster when its standard input closes, unless a byte came first to have it kept.

The other end of that pipe belongs to the process that wanted the cluster, so not even SIGKILL leaves one.
"""

import fcntl
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from kubedrill.cluster import engine
from kubedrill.cluster.kind.nodes import Nodes

# Files in a cluster's folder. The keeper holds the lock while it lives; a kept cluster's names its registry.
LOCK = "lock"
KEPT = "kept"


def is_guarded(folder: Path) -> bool:
    with suppress(FileNotFoundError), (folder / LOCK).open() as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def remove(folder: Path) -> None:
    docker = engine.connect()
    task = f"remove the kind cluster {folder.name}"
    Nodes(docker, folder.name).each(task, lambda node: node.remove(force=True, v=True), stopped_too=True)
    with engine.reporting(task):
        for network in docker.client.networks.list([f"^{folder.name}$"]):
            network.remove()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__" and not os.read(0, 1):
    remove(Path(sys.argv[1]))
