"""Assembles layers into the images that clusters pull, and into bubblewrap's root file system."""

import tarfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kubedrill.cluster import tools
from kubedrill.cluster.images import store
from kubedrill.cluster.images.catalogue import Image, PackageLayer, Upstream, catalogue
from kubedrill.cluster.images.layers import SKELETON, layer, upstream_layer
from kubedrill.cluster.images.store import Store
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput

_OWN_PATH = [f"{tools.PREFIX}/bin", f"{tools.PREFIX}/sbin"]
_SYSTEM_PATH = ["/usr/sbin", "/usr/bin", "/sbin", "/bin"]


def image_store(architecture: str, progress: tools.Progress, only: Iterable[str] | None = None) -> Store:
    """Every tag of the images that every cluster gets, or of some others."""
    if architecture not in tools.IMAGE_SUBDIRS:
        raise BadInput(f"images are built for {' and '.join(tools.IMAGE_SUBDIRS)}, not for {architecture}")
    usual = [name for name, image in catalogue().images.items() if not image.on_demand]
    images = {name: catalogue().images[name] for name in only or usual}
    images = {name: image for name, image in images.items() if architecture in image.architectures}
    recipes = {name: recipe(image, architecture) for name, image in images.items()}
    overlays = {
        flaw for image in images.values() for flaw in image.flawed.values()
    } & catalogue().layers.keys()
    needed = [*(name for _, names in recipes.values() for name in names), *sorted(overlays)]
    built = _layers(needed, architecture, progress)
    contents = {}
    for repository, image in images.items():
        upstream, names = recipes[repository]
        base = upstream_layer(upstream.image, architecture, progress) if upstream else built[SKELETON]
        for tag in (*image.tags, *image.flawed):
            config = {"architecture": architecture, "os": "linux", "config": _settings(image, tag, upstream)}
            on_top = overlays & {image.flawed.get(tag)}
            contents[f"{repository}:{tag}"] = (config, [base, *(built[name] for name in (*names, *on_top))])

    described = repr(
        {name: (config, [tar.name for tar in tars]) for name, (config, tars) in contents.items()}
    )
    name = f"images/{tools.fingerprint(Path(store.__file__), described)}"
    return Store(tools.cached(name, lambda folder: store.write(folder, contents)))


def recipe(image: Image, architecture: str) -> tuple[Upstream | None, list[str]]:
    """The upstream image that an image starts from, if any, and the layers that follow."""
    unlocked = {
        name: layer
        for name in image.layers
        if isinstance(layer := catalogue().layers[name], PackageLayer)
        and not tools.lock_file(name, tools.IMAGE_SUBDIRS[architecture]).exists()
    }
    if all(layer.optional for layer in unlocked.values()):
        return None, [name for name in image.layers if name not in unlocked]
    assert image.upstream
    return image.upstream, image.upstream.layers


def sandbox_root(progress: tools.Progress) -> Path:
    layers = _layers(catalogue().sandbox, "amd64", progress)

    def build(root: Path) -> None:
        for path in layers.values():
            with tarfile.open(path) as tar:
                tar.extractall(root, filter="tar")

    return tools.cached(f"sandbox/{tools.fingerprint(*(tar.name for tar in layers.values()))}", build)


def _layers(names: list[str], architecture: str, progress: tools.Progress) -> dict[str, Path]:
    names = list(dict.fromkeys([SKELETON, *names]))
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(names, pool.map(lambda n: layer(n, architecture, progress), names), strict=True))


def _settings(image: Image, tag: str, upstream: Upstream | None) -> Json:
    path = [*_OWN_PATH, *([*upstream.path, *_SYSTEM_PATH] if upstream else [])]
    flaw = image.flawed.get(tag)
    is_own_program = flaw and flaw not in catalogue().layers
    return {
        "Entrypoint": [*image.entrypoint[:-1], f"shop.flawed.{flaw}"] if is_own_program else image.entrypoint,
        "Env": [f"PATH={':'.join(path)}", f"APP_VERSION={tag}"],
        "User": f"{image.user}:{image.user}",
        "WorkingDir": "/app",
    }
