import shutil
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

from kubedrill.cluster import engine
from kubedrill.formats.errors import BadInput

pytest.register_assert_rewrite(
    "tests.conformance", "tests.drills", "tests.in_cluster", "tests.kills", "tests.support"
)
pytest_plugins = ["tests.clusters"]

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def docker():
    try:
        return engine.connect()
    except BadInput as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """A real run of the three scenarios, in format version 1. Never re-record it: add the next version's."""
    folder = tmp_path_factory.mktemp("recorded")
    with tarfile.open(Path(__file__).with_name("recorded") / "v1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def recorded(recording, tmp_path):
    """A copy that a test may alter."""
    return shutil.copytree(recording, tmp_path / "run")
