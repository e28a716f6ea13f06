"""A team's images, pulled from a registry on loopback that asks for a password."""

import json
import os
import shutil
from types import SimpleNamespace

import pytest

from kubedrill.cluster import tools
from kubedrill.cluster.images.imported import folder_of, import_images
from kubedrill.cluster.images.store import Store
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from tests.support.registry import PASSWORD, USER, crane, log_in, push_small_image, registry
from tests.support.skips import skip_for_want_of


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    if not tools.lock_file("crane", tools.host_subdir()).exists():
        skip_for_want_of("crane, which is pinned for Linux on x86-64")
    folder = tmp_path_factory.mktemp("hub")
    with registry(folder / "data", private=True) as port:
        login = log_in(folder / "login", host := f"127.0.0.1:{port}")
        ids = {kind: push_small_image(f"{host}/team/web:{kind}", kind, login) for kind in ("arm64", "amd64")}
        both = [f"--manifest={host}/team/web:{kind}" for kind in ids]
        crane("index", "append", *both, f"--tag={host}/team/web:1", login=login)
        yield SimpleNamespace(host=host, login=login, ids=ids, image=f"{host}/team/web:1")


@pytest.fixture
def cache(hub, tmp_path, monkeypatch):
    """It is empty but for the tools, and the user has not logged in."""
    shared, own = paths.cache(), tmp_path / "cache"
    own.mkdir()
    (own / "tools").symlink_to(shared / "tools")
    monkeypatch.setenv("KUBEDRILL_CACHE", str(own))
    monkeypatch.setenv("DOCKER_CONFIG", str(log_in(tmp_path / "docker", "other.invalid")))
    return own


@pytest.fixture
def no_engine(cache, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")


def stored_ids(*references):
    name, _ = import_images(references, [], print)
    return {path.name for path in Store(folder_of(name)).blobs().values()}


@pytest.mark.usefixtures("no_engine")
def test_an_image_is_pulled_once_with_the_users_login(hub, cache, tmp_path):
    log_in(tmp_path / "docker", hub.host)
    assert stored_ids(hub.image) & set(hub.ids.values()) == {hub.ids["amd64"]}
    log_in(tmp_path / "docker", hub.host, "expired")
    shutil.rmtree(cache / "images")
    assert hub.ids["amd64"] in stored_ids(hub.image)


@pytest.mark.usefixtures("no_engine")
def test_a_credential_helper_is_asked_and_a_digest_is_followed(hub, tmp_path, monkeypatch):
    helper = tmp_path / "docker-credential-team"
    helper.write_text(f"#!/bin/sh\necho '{json.dumps({'Username': USER, 'Secret': PASSWORD})}'\n")
    helper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (tmp_path / "docker/config.json").write_text(json.dumps({"credHelpers": {hub.host: "team"}}))
    digest = crane("digest", hub.image, login=hub.login)
    assert hub.ids["amd64"] in stored_ids(f"{hub.host}/team/web:moved@{digest}")


@pytest.mark.usefixtures("no_engine")
def test_every_missing_image_is_reported_at_once_with_its_reason(hub, tmp_path):
    with pytest.raises(BadInput, match=r"team/web:1: .*UNAUTHORIZED"):
        stored_ids(hub.image)
    log_in(tmp_path / "docker", hub.host)
    with pytest.raises(BadInput) as refusal:
        stored_ids(hub.image, f"{hub.host}/team/web:2", f"{hub.host}/team/side:1")
    _, side, web, _ = str(refusal.value).splitlines()
    assert side.startswith(f"  {hub.host}/team/side:1: ")
    assert web.startswith(f"  {hub.host}/team/web:2: ")
    assert "MANIFEST_UNKNOWN" in web


@pytest.mark.docker
@pytest.mark.slow
def test_a_docker_engine_does_the_pulling_where_there_is_one(docker, hub, cache, tmp_path):
    with pytest.raises(BadInput, match=r"(?s)engine lacks them.*team/side:1: .*team/web:1: "):
        stored_ids(hub.image, f"{hub.host}/team/side:1")
    log_in(tmp_path / "docker", hub.host)
    assert hub.ids[docker.architecture] in stored_ids(hub.image)
    docker.client.images.remove(hub.image)
    assert not (cache / "pulled").exists()
