import shutil
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

from kubedrill.cluster import engine
from kubedrill.formats.errors import BadInput
from tests.support.skips import skip_for_want_of

pytest.register_assert_rewrite(
    *(
        f"tests.support.{name}"
        for name in ("conformance", "drills", "experiments", "in_cluster", "kills", "responder")
    )
)
pytest_plugins = ["tests.support.clusters", "tests.support.invoking"]

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def docker():
    try:
        return engine.connect()
    except BadInput as error:
        skip_for_want_of(f"a Docker engine: {error}")


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """A real run of the three scenarios, in format version 1. Never re-record it: add the next version's."""
    folder = tmp_path_factory.mktemp("recorded")
    with tarfile.open(Path(__file__).parent / "recorded/v1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def recorded(recording, tmp_path):
    """A copy that a test may alter."""
    return shutil.copytree(recording, tmp_path / "run")
