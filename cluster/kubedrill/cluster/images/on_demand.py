"""Images of the catalogue that few need. They are built for an application that names them."""

from collections.abc import Iterable
from pathlib import Path

from kubedrill.cluster import tools
from kubedrill.cluster.images.build import image_store
from kubedrill.cluster.images.catalogue import REGISTRY, catalogue, reference
from kubedrill.cluster.images.imported import import_images
from kubedrill.formats.errors import BadInput

_ARCHIVED_AS = "mirror"


def import_with_on_demand(
    references: Iterable[str], archives: list[Path], progress: tools.Progress
) -> tuple[str | None, dict[str, str]]:
    """As `import_images`. Those that are built on demand join the application's own."""
    known = {reference(name): name for name, image in catalogue().images.items() if image.on_demand}
    renamed = {one: one.replace(REGISTRY, _ARCHIVED_AS) if one in known else one for one in references}
    built = [_archive(known[one], progress) for one in sorted(renamed) if one in known]
    store, served_as = import_images(set(renamed.values()), [*archives, *built], progress)
    return store, {one: served_as[name] for one, name in renamed.items()}


def _archive(repository: str, progress: tools.Progress) -> Path:
    if tools.system() != "Linux x86_64":
        raise BadInput(f"the image {repository} is built only on Linux x86_64, and this is {tools.system()}")
    store = image_store("amd64", progress, only=[repository])

    def write(folder: Path) -> None:
        with (folder / "image.tar").open("wb") as stream:
            store.archive(stream, _ARCHIVED_AS)

    return tools.cached(f"archives/{store.path.name}", write) / "image.tar"
