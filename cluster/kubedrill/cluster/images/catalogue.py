"""`manifests/images.yaml`: which layers there are, and which images they make."""

from functools import cache

from kubedrill.formats.documents import Strict, load
from kubedrill.formats.paths import shipped

REGISTRY = "registry.internal"


class PackageLayer(Strict):
    """Files of a locked environment. The libraries that they link come along."""

    keep: list[str]
    drop: list[str] = []
    take_from: str = "."
    place_at: str | None = None


class SourceLayer(Strict):
    """Python files of a shipped folder."""

    folder: str


class Image(Strict):
    layers: list[str]
    entrypoint: list[str]
    tags: list[str]
    user: int = 1000


class Catalogue(Strict):
    layers: dict[str, PackageLayer | SourceLayer]
    images: dict[str, Image]
    sandbox: list[str]


@cache
def catalogue() -> Catalogue:
    return load(Catalogue, shipped("manifests") / "images.yaml")


def reference(repository: str, tag: str | None = None) -> str:
    return f"{REGISTRY}/{repository}:{tag or catalogue().images[repository].tags[0]}"
