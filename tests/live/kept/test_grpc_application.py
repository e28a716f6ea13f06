"""An application whose users log in, whose services speak gRPC, and whose image is in a private registry."""

import os
import shutil
import tarfile
import zipfile

import pytest

from kubedrill.cluster import tools
from kubedrill.cluster.images.build import image_store
from tests.support import CHECKOUT, kubedrill, read_json, rows
from tests.support.apps import edited
from tests.support.registry import crane, log_in, registry

pytestmark = pytest.mark.slow

PASSWORD = "planted-9f3b7c1d"


def push_python_with_grpc(host, folder, login):
    with (base := folder / "base.tar").open("wb") as stream:
        image_store("amd64", print).archive(stream, host, ["shop/toolbox"])
    tools.install_wheels("grpc", "amd64", folder / "grpc", print)
    with tarfile.open(layer := folder / "layer.tar", "w") as tar:
        tar.add(folder / "grpc", "grpc")
    crane("push", base, f"{host}/team/base:1", login=login)
    image = f"{host}/team/python:1"
    crane("append", f"--base={host}/team/base:1", f"--new_layer={layer}", f"--new_tag={image}", login=login)
    return image


def played(folder):
    app = shutil.copytree(CHECKOUT / "tests/data/grpc-app", folder / "app")
    with registry(folder / "registry", private=True) as port:
        login = log_in(folder / "login", host := f"127.0.0.1:{port}")
        edited(app / "objects.yaml", "python-with-grpc", push_python_with_grpc(host, folder, login))
        environment = os.environ | {"DOCKER_CONFIG": str(login), "DOCKER_HOST": f"unix://{folder}/none.sock"}
        options = ["--app", app, "--seed", 2, "--difficulty", "easy", "--out", folder / "set"]
        kubedrill("generate", "scaled-to-zero", *options, env=environment)
    (incident,) = folder.glob("set/incidents/*")
    return incident


@pytest.mark.outcome_of(play=played)
def test_its_calls_work_then_fail_and_recover(outcome):
    """The certificate proves the first and the last."""
    kubedrill("audit", outcome.parents[1])
    assert any("StatusCode.UNAVAILABLE" in row["Body"] for row in rows(outcome, "logs"))
    edges = read_json(outcome / "snapshot/topology.json")["edges"]
    assert edges == [{"source": "front", "target": "prices", "calls": 0, "errors": 0}]


@pytest.mark.outcome_of(play=played)
def test_its_password_is_neither_stored_nor_packed(outcome, tmp_path):
    assert any(row["Body"].startswith("The password is <redacted:") for row in rows(outcome, "logs"))
    kubedrill("pack", outcome.parents[1], "--out", tmp_path / "set.zip")
    with zipfile.ZipFile(tmp_path / "set.zip") as packed:
        texts = [
            (outcome / "incident.json").read_text(),
            *(packed.read(n).decode() for n in packed.namelist()),
        ]
    assert not [text for text in texts if PASSWORD in text or "cGxhbnRlZC05ZjNiN2MxZA" in text]
