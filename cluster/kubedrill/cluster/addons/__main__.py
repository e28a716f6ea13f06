"""One addon, on one node: `python -m kubedrill.cluster.addons NAME [ARGUMENT]`."""

import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from kubedrill.cluster.addons import REGISTRY_PORT, STORE, TABLE

# The node's own nft suits the node's kernel and the tables that its kube-proxy writes.
_NFT = [
    sys.executable,
    "-Ic",
    "import os, sys; os.chroot('/host'); os.execv('/usr/sbin/nft', ['nft', *sys.argv[1:]])",
]


def registry(edition: str) -> None:
    from kubedrill.cluster.addons.registry import serve
    from kubedrill.cluster.images.store import Store

    serve(Store(Path(STORE)), Path(STORE), "127.0.0.1", REGISTRY_PORT, f"{edition}/")


def enforcer() -> None:
    from kubedrill.cluster.addons import network_policy
    from kubedrill.cluster.kube import Kube

    try:
        network_policy.enforce(Kube(), [_NFT])
    except KeyboardInterrupt:
        # Left behind, the rules would cut off every later pod. After a crash they stay until the restart.
        network_policy.withdraw(_NFT)


def enforcing() -> None:
    """Fails until the enforcer's rules are in force."""
    subprocess.run([*_NFT, "list", "table", *TABLE.split()], stdout=subprocess.DEVNULL, check=True)


def volumes(node: str) -> None:
    from kubedrill.cluster.addons.volumes import FOLDER, provision
    from kubedrill.cluster.kube import Kube

    provision(Kube(), {node: Path(FOLDER)})


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    name, *arguments = sys.argv[1:]
    programs: dict[str, Callable[..., None]] = {
        f.__name__: f for f in (registry, enforcer, enforcing, volumes)
    }
    programs[name](*arguments)
