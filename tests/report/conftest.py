import shutil
import tarfile

import pytest

from tests.support import CHECKOUT
from tests.support.skips import skip_for_want_of


def unpacked(name, factory):
    with tarfile.open(CHECKOUT / f"tests/recorded/{name}.tar.xz") as archive:
        archive.extractall(folder := factory.mktemp(name), filter="data")
    return folder


@pytest.fixture(scope="session")
def hard(tmp_path_factory):
    """A real `hard` incident with two roots and a trigger, and its overview in version 1."""
    return unpacked("hard", tmp_path_factory)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        skip_for_want_of("chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        with playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags) as browser:
            yield browser
