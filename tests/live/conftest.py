import os
from pathlib import Path

import pytest

from kubedrill.cluster.embedded.provider import Embedded
from tests.support import kubedrill
from tests.support.skips import skip_for_want_of


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.live)


@pytest.fixture(scope="package", autouse=True)
def own_clusters(own_cache):
    """Here no Docker engine answers, so that `auto` means the embedded cluster."""
    if not (system := Embedded().checks()[0]).passed:
        skip_for_want_of(f"the embedded cluster: {system.finding}")
    if os.geteuid():
        skip_for_want_of("root, for the embedded cluster's tests")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBEDRILL_CACHE", str(own_cache))
        patch.setenv("DOCKER_HOST", f"unix://{own_cache}/no-engine")
        kubedrill("cluster", "down")
        yield own_cache
