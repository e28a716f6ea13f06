"""A kind cluster as a team would make it, which kubedrill knows only by its context."""

import json
import secrets
from contextlib import contextmanager

import pytest

from kubedrill.cluster.kind.nodes import Nodes
from kubedrill.cluster.provider import Cluster, unready_nodes
from tests.support import eventually


@contextmanager
def made_by_others(docker, node_image, folder, *, workers, name=None):
    name = name or f"team-{secrets.token_hex(3)}"
    nodes, layout = Nodes(docker, name), {"kind": "Cluster", "apiVersion": "kind.x-k8s.io/v1alpha4"}
    layout["nodes"] = [{"role": role} for role in ("control-plane", *["worker"] * workers)]
    (folder / "kind.yaml").write_text(json.dumps(layout))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(folder / "config"))
        try:
            nodes.kind(
                "create", "cluster", "--image", node_image, "--config", folder / "kind.yaml", progress=print
            )
            theirs, written = Cluster("kubeconfig", f"kind-{name}", ""), (folder / "config").read_text()
            eventually(lambda: unready_nodes(theirs.connect(), workers + 1), None)
            yield theirs
            assert (folder / "config").read_text() == written
        finally:
            nodes.kind("delete", "cluster", progress=print)
            docker.client.networks.get(name).remove()
