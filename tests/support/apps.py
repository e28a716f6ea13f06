"""The example application as a team would bring it: with an image of its own, in an archive."""

import shutil

from kubedrill.cluster.images.build import image_store
from tests.support import CHECKOUT

NOTES = CHECKOUT / "examples/notes"
GITEA = CHECKOUT / "examples/gitea"


def edited(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def with_own_image(folder):
    shutil.copytree(NOTES, folder)
    with (folder / "images.tar").open("wb") as stream:
        image_store("amd64", print).archive(stream, "images.team.example:5000", ["shop/toolbox"])
    edited(folder / "k8s/kustomization.yaml", "registry.internal/shop", "images.team.example:5000/shop")
    edited(folder / "app.yaml", "manifests:", "images: images.tar\nmanifests:")
    # It logs its password, as real programs do.
    edited(
        folder / "k8s/server.py",
        '== "/stats":\n',
        '== "/stats":\n            print(os.environ["PASSWORD"])\n',
    )
    return folder
