"""What a task's two containers are built from."""

from dataclasses import dataclass
from pathlib import Path

from kubedrill.cluster import tools
from kubedrill.cluster.images.build import image_store
from kubedrill.cluster.images.catalogue import OPERATOR, WORKBENCH, catalogue, reference, relocated

IMAGES_FILE = "images.tar"
# By the folder of the task whose Dockerfile installs them.
REQUIREMENTS = {
    "environment": tools.lock_file("pandas", tools.WHEELS),
    "tests": tools.lock_file("verifier-libraries", tools.WHEELS),
}


@dataclass(frozen=True)
class OfflineImages:
    agent: str
    verifier: str


def python_image() -> str:
    """Debian's, since Harbor installs an agent with the image's package manager."""
    upstream = catalogue().images[WORKBENCH].upstream
    assert upstream
    return upstream.image


def save_images(folder: Path, progress: tools.Progress) -> OfflineImages:
    """The sandbox's image, and the operator's for the libraries that the scorer needs."""
    store = image_store("amd64", progress, only=[WORKBENCH, OPERATOR])
    registry = f"kubedrill.internal/{store.edition}"
    with (folder / IMAGES_FILE).open("wb") as stream:
        store.archive(stream, registry)
    return OfflineImages(*(relocated(reference(name), registry) for name in (WORKBENCH, OPERATOR)))
