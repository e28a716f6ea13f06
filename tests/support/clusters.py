"""Fixtures for whatever `cluster` a test module has. The root conftest loads them."""

import json
import subprocess

import pytest

from kubedrill.cluster import clients
from kubedrill.formats import paths
from tests.support import eventually


@pytest.fixture(scope="session")
def own_cache():
    """Shares the user's downloads and images, but never sees or stops the user's cluster."""
    shared = paths.cache()
    own = shared / "tests"
    own.mkdir(parents=True, exist_ok=True)
    for name in ("packages", "tools", "layers", "images", "sandbox"):
        (shared / name).mkdir(exist_ok=True)
        if not (own / name).is_symlink():
            (own / name).symlink_to(shared / name)
    return own


@pytest.fixture(scope="module")
def kube(cluster):
    return cluster.connect()


@pytest.fixture(scope="module")
def kubectl(cluster, tmp_path_factory):
    where = ["--kubeconfig", cluster.kubeconfig] if cluster.is_ours else ["--context", cluster.name]
    command = [clients.kubectl() or "kubectl", *where, "--cache-dir", tmp_path_factory.mktemp("kubectl")]

    def run(*arguments, stdin=None, succeeds=True):
        done = subprocess.run([*command, *arguments], input=stdin, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout if succeeds else done.stderr

    return run


@pytest.fixture(scope="module")
def apply(kubectl):
    def run(kind, name, succeeds=True, **spec):
        resource = {"apiVersion": "kubedrill.dev/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}
        return kubectl("apply", "-f", "-", stdin=json.dumps(resource), succeeds=succeeds)

    return run


@pytest.fixture(scope="module")
def reaches(kube):
    """Waits for a resource's phase and returns its status. Any other ending fails at once."""

    def wait(kind, name, phase):
        def status():
            return kube.get(kind, name).get("status", {})

        endings = (phase, "Certified", "Refused", "Skipped", "Scored", "Graded", "Failed")
        eventually(lambda: status().get("phase") in endings, seconds=600)
        seen = status()
        assert seen["phase"] == phase, seen
        return seen

    return wait
