"""A real registry on this machine's loopback, which each node of a kind cluster sees on its own."""

import json
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from kubedrill.cluster.embedded import relay
from tests.support import eventually
from tests.support.skips import skip_for_want_of


@contextmanager
def registry_for(nodes, folder):
    if not shutil.which("docker-registry") or os.geteuid() != 0:
        skip_for_want_of("docker-registry, and root to enter the nodes' networks")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder.mkdir()
    settings = {
        "http": {"addr": f"127.0.0.1:{port}"},
        "storage": {"filesystem": {"rootdirectory": str(folder)}},
    }
    (folder / "config.yml").write_text(json.dumps({"version": "0.1", **settings}))

    def listen_in(node):
        with Path(f"/proc/{node.attrs['State']['Pid']}/ns/net").open() as network:
            os.setns(network, os.CLONE_NEWNET)
        return socket.create_server(("127.0.0.1", port))

    def answers():
        with socket.socket() as attempt:
            return attempt.connect_ex(("127.0.0.1", port)) == 0

    with ThreadPoolExecutor(1) as visitor:  # Only that thread changes its network.
        for listener in visitor.map(listen_in, nodes.containers()):
            threading.Thread(target=relay.serve, args=[listener, "127.0.0.1", port], daemon=True).start()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["docker-registry", "serve", folder / "config.yml"], **quiet) as server:
        try:
            eventually(answers)
            yield f"localhost:{port}"
        finally:
            server.terminate()
