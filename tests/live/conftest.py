import subprocess
from pathlib import Path

import pytest

from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.formats import paths
from tests.support import kubedrill


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.live)


@pytest.fixture(scope="package", autouse=True)
def own_clusters():
    """Shares the user's downloads and images, but never sees or stops the user's cluster."""
    shared = paths.cache()
    own = shared / "tests"
    own.mkdir(parents=True, exist_ok=True)
    for name in ("packages", "tools", "layers", "images", "sandbox"):
        (shared / name).mkdir(exist_ok=True)
        if not (own / name).is_symlink():
            (own / name).symlink_to(shared / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBEDRILL_CACHE", str(own))
        kubedrill("cluster", "down")
        yield own


@pytest.fixture(scope="module")
def cluster():
    try:
        kubedrill("cluster", "up")
        yield Embedded().kept()
    finally:
        kubedrill("cluster", "down")


@pytest.fixture(scope="module")
def kube(cluster):
    return cluster.connect()


@pytest.fixture(scope="module")
def kubectl(cluster, tmp_path_factory):
    command = [
        cluster.kubectl,
        "--kubeconfig",
        cluster.kubeconfig,
        "--cache-dir",
        tmp_path_factory.mktemp("kubectl"),
    ]

    def run(*arguments, stdin=None, succeeds=True):
        done = subprocess.run([*command, *arguments], input=stdin, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout if succeeds else done.stderr

    return run
