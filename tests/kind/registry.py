"""A real registry on this machine's loopback, which each node of a kind cluster sees on its own."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from kubedrill.cluster.embedded import relay
from tests.support.registry import registry
from tests.support.skips import skip_for_want_of


@contextmanager
def registry_for(nodes, folder):
    if os.geteuid() != 0:
        skip_for_want_of("root, to enter the nodes' networks")

    def listen_in(node):
        with Path(f"/proc/{node.attrs['State']['Pid']}/ns/net").open() as network:
            os.setns(network, os.CLONE_NEWNET)
        return socket.create_server(("127.0.0.1", port))

    with registry(folder) as port:
        with ThreadPoolExecutor(1) as visitor:  # Only that thread changes its network.
            for listener in visitor.map(listen_in, nodes.containers()):
                threading.Thread(target=relay.serve, args=[listener, "127.0.0.1", port], daemon=True).start()
        yield f"localhost:{port}"
