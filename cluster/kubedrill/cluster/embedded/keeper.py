"""The cluster's one process on the host: starts the namespaces, and removes everything when they end.

The cluster also ends when the keeper's standard input closes. The other end of that pipe belongs to the
process that wanted the cluster, so not even SIGKILL leaves one behind. That process writes a byte to
have the cluster kept.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

from kubedrill.cluster.embedded import cgroups, layout, rootless
from kubedrill.cluster.embedded.state import State
from kubedrill.cluster.waiting import stretched

_NODE_SHARE = 4


def _cpu_share(part: str) -> int:
    """Pods that serve users go before bookkeeping and the operator.

    On a slow machine the control plane catches up, since it has deadlines that no flag stretches: 10 s for
    a node's heartbeat, and 34 s for a write.
    """
    return min(int(stretched(1)), _NODE_SHARE) if part == "control-plane" else _NODE_SHARE


def main(state: State, listener: int) -> None:
    settings = state.settings()
    ending = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: ending.set())

    def await_owner() -> None:
        if not os.read(0, 1):
            ending.set()

    threading.Thread(target=await_owner, daemon=True).start()
    try:
        for part in ("", "control-plane", *(node.name for node in layout.NODES)):
            for group in state.groups(part):
                cgroups.create(group)
                cgroups.favour(group, _cpu_share(part))
        command = [
            *cgroups.joining(state.groups("control-plane")),
            *rootless.as_root(),
            *("setpriv", "--pdeathsig", "KILL"),
            *("unshare", "--net", "--mount", "--pid", "--uts", "--ipc"),
            *("--fork", "--kill-child", "--mount-proc"),
            *(f"{settings.tools}/bin/tini", "--"),
            *(sys.executable, "-m", "kubedrill.cluster.embedded.inside", str(state.folder), str(listener)),
        ]
        namespaces = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[listener])
        os.close(listener)
        while namespaces.poll() is None and not ending.is_set():
            ending.wait(0.2)
        namespaces.kill()
        namespaces.wait()
    finally:
        # The logs of a cluster that died by itself are what explains it.
        if ending.is_set():
            shutil.rmtree(settings.logs, ignore_errors=True)
        state.remove()


if __name__ == "__main__":
    main(State(Path(sys.argv[1])), int(sys.argv[2]))
