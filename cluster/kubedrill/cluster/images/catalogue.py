"""`manifests/images.yaml`: which layers there are, and which images they make."""

from functools import cache

from kubedrill.formats.documents import Strict, load
from kubedrill.formats.paths import shipped

# Plans and manifests name this registry. On a cluster that has another, `relocated` puts that in its place.
REGISTRY = "registry.internal"
OPERATOR = "infra/operator"
WORKBENCH = "infra/workbench"


class PackageLayer(Strict):
    """Files of a locked environment. The libraries that they link come along."""

    keep: list[str]
    drop: list[str] = []
    static: list[str] = []  # Kept too, and not searched for libraries.
    take_from: str | None = None
    place_at: str | None = None
    optional: bool = False  # Left out on an architecture for which it has no lock.


class Wheels(Strict):
    drop: list[str] = []


class WheelLayer(Strict):
    wheels: Wheels


class SourceLayer(Strict):
    """Python files of a shipped folder."""

    folder: str


class BytecodeLayer(Strict):
    """Python files, compiled, with no source. Each key is a file in /app, or a folder there for a pattern."""

    bytecode: dict[str, str]


class OwnLayer(Strict):
    """kubedrill itself, with some of its shipped folders."""

    data: list[str]


class Upstream(Strict):
    """The files of a component's own image, and what is laid over them."""

    image: str
    layers: list[str] = []
    path: list[str] = []


class Image(Strict):
    layers: list[str]
    entrypoint: list[str]
    tags: list[str]
    flawed: dict[str, str] = {}
    user: int = 1000
    architectures: list[str] = ["amd64", "arm64"]
    upstream: Upstream | None = None
    on_demand: bool = False  # Built only for an application that needs it.


class Catalogue(Strict):
    layers: dict[str, PackageLayer | WheelLayer | SourceLayer | BytecodeLayer | OwnLayer]
    images: dict[str, Image]
    sandbox: list[str]


@cache
def catalogue() -> Catalogue:
    return load(Catalogue, shipped("manifests") / "images.yaml")


def reference(repository: str, tag: str | None = None) -> str:
    return f"{REGISTRY}/{repository}:{tag or catalogue().images[repository].tags[0]}"


def relocated(text: str, registry: str) -> str:
    return text.replace(f"{REGISTRY}/", f"{registry}/")
