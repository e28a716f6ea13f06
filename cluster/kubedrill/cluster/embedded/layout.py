"""The cluster's addresses. They exist only in its own network namespaces, so every cluster has the same."""

import os
from typing import NamedTuple


class Node(NamedTuple):
    name: str
    address: str
    pods: str
    pids: int | None = None  # The most processes and threads that its pods may have between them.


NODES = (Node("node-1", "10.200.0.1", "10.244.0.0/22"), Node("node-2", "10.200.0.2", "10.244.4.0/22", 6000))
FIRST, SECOND = NODES
# Service addresses need a default route. Nothing answers at this one.
NOWHERE = "10.200.0.254"
POD_RANGE = "10.244.0.0/16"
SERVICE_RANGE = "10.96.0.0/16"
API_SERVICE = "10.96.0.1"
DNS_SERVICE = "10.96.0.10"
API_PORT = 6443
REGISTRY_PORT = 5000

# Debian keeps nft and ip out of an ordinary PATH.
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def search_path() -> str:
    return f"{os.environ.get('PATH', '')}:{SYSTEM_PATH}".lstrip(":")
