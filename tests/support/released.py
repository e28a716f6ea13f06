"""What commit b4c712b wrote and installed. Neither file is ever rewritten."""

import tarfile

import yaml

from tests.support import CHECKOUT

_FOLDER = CHECKOUT / "tests/data/released"


def unpack(folder):
    with tarfile.open(_FOLDER / "b4c712b.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def operator_manifests():
    return list(yaml.safe_load_all((_FOLDER / "b4c712b-operator.yaml").read_bytes()))
