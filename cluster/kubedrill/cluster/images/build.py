"""Assembles layers into the images that clusters pull, and into the sandbox's root file system."""

import hashlib
import json
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kubedrill.cluster import tools
from kubedrill.cluster.images.catalogue import Image, catalogue
from kubedrill.cluster.images.layers import SKELETON, layer
from kubedrill.formats.documents import Json

MEDIA = "application/vnd.oci.image"
REF_NAME = "org.opencontainers.image.ref.name"


def image_store(progress: tools.Progress) -> Path:
    """An OCI image layout that holds every tag of every image."""
    images = catalogue().images
    layers = _layers([name for image in images.values() for name in image.layers], progress)

    def build(store: Path) -> None:
        blobs = store / "blobs/sha256"
        blobs.mkdir(parents=True)
        for tar in layers.values():
            (blobs / tar.name).hardlink_to(tar)
        manifests = [
            _manifest(blobs, image, tag, [layers[name] for name in (SKELETON, *image.layers)])
            | {"annotations": {REF_NAME: f"{repository}:{tag}"}}
            for repository, image in images.items()
            for tag in image.tags
        ]
        (store / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": manifests}))
        (store / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))

    fingerprint = tools.fingerprint(Path(__file__), repr(images), *(tar.name for tar in layers.values()))
    return tools.cached(f"images/{fingerprint}", build)


def sandbox_root(progress: tools.Progress) -> Path:
    layers = _layers(catalogue().sandbox, progress)

    def build(root: Path) -> None:
        for path in layers.values():
            with tarfile.open(path) as tar:
                tar.extractall(root, filter="tar")

    return tools.cached(f"sandbox/{tools.fingerprint(*(tar.name for tar in layers.values()))}", build)


def _layers(names: list[str], progress: tools.Progress) -> dict[str, Path]:
    names = list(dict.fromkeys([SKELETON, *names]))
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(names, pool.map(lambda name: layer(name, progress), names), strict=True))


def _manifest(blobs: Path, image: Image, tag: str, layers: list[Path]) -> Json:
    descriptors = [_descriptor("layer.v1.tar", tar) for tar in layers]
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {
            "Entrypoint": image.entrypoint,
            "Env": [f"PATH={tools.PREFIX}/bin:{tools.PREFIX}/sbin", f"APP_VERSION={tag}"],
            "User": f"{image.user}:{image.user}",
            "WorkingDir": "/app",
        },
        "rootfs": {"type": "layers", "diff_ids": [descriptor["digest"] for descriptor in descriptors]},
    }
    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{MEDIA}.manifest.v1+json",
        "config": _descriptor("config.v1+json", _store(blobs, config)),
        "layers": descriptors,
    }
    return _descriptor("manifest.v1+json", _store(blobs, manifest))


def _store(blobs: Path, document: Json) -> Path:
    content = json.dumps(document).encode()
    path = blobs / hashlib.sha256(content).hexdigest()
    path.write_bytes(content)
    return path


def _descriptor(media: str, blob: Path) -> Json:
    return {"mediaType": f"{MEDIA}.{media}", "digest": f"sha256:{blob.name}", "size": blob.stat().st_size}
