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
                if part != "control-plane":  # Pods that serve users go before bookkeeping and the operator.
                    cgroups.favour(group, 4)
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
