import os
from pathlib import Path

import pytest

from kubedrill.cluster.clients import NODE_IMAGE
from kubedrill.cluster.kind.nodes import Nodes


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.docker)
            if not item.get_closest_marker("always"):
                item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package", autouse=True)
def own_clusters(docker, own_cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBEDRILL_CACHE", str(own_cache))
        yield own_cache


@pytest.fixture(scope="package")
def node_image():
    return os.environ.get("KIND_NODE_IMAGE", NODE_IMAGE)


@pytest.fixture
def stored_notes(kube):
    """How many files named `note` the nodes' volumes hold, whichever provisioner made them."""
    find = ["sh", "-c", "ls /var/lib/volumes/*/note /var/local-path-provisioner/*/note 2>/dev/null"]
    return lambda: sum(len(node.exec_run(find).output.split()) for node in Nodes.of(kube).containers())
