"""An OCI image layout on disk, and the archives in which its images travel."""

import hashlib
import json
import tarfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kubedrill.cluster.images.tars import add_file
from kubedrill.formats.documents import Json

MEDIA = "application/vnd.oci.image"
_REF_NAME = "org.opencontainers.image.ref.name"
_BLOBS = "blobs/sha256"
# Of a layer of this type, containerd finds out for itself whether it is compressed.
_ANY_LAYER = "application/vnd.docker.image.rootfs.diff.tar"


@dataclass(frozen=True)
class Store:
    path: Path

    @property
    def edition(self) -> str:
        """Differs whenever an image does. In a registry's path, it keeps nodes from using a stale image."""
        return self.path.name[:6]

    def tags(self) -> dict[str, Json]:
        """The descriptor of each `repository:tag`."""
        index = json.loads((self.path / "index.json").read_bytes())
        return {entry.pop("annotations")[_REF_NAME]: entry for entry in index["manifests"]}

    def blobs(self) -> dict[str, Path]:
        return {f"sha256:{path.name}": path for path in (self.path / _BLOBS).iterdir()}

    def archive(self, stream: IO[bytes], registry: str, repositories: Iterable[str] = ()) -> list[str]:
        """Writes what both `docker load` and `ctr import` read. Returns the names that the images get."""
        wanted, blobs = set(repositories), self.blobs()
        index, legacy, needed = [], [], dict[str, Path]()
        for tag, descriptor in self.tags().items():
            if wanted and tag.partition(":")[0] not in wanted:
                continue
            name, manifest = f"{registry}/{tag}", json.loads(blobs[descriptor["digest"]].read_bytes())
            parts = [blobs[part["digest"]] for part in (descriptor, manifest["config"], *manifest["layers"])]
            _, config, *layers = places = [f"{_BLOBS}/{part.name}" for part in parts]
            needed |= dict(zip(places, parts, strict=True))
            index.append(descriptor | {"annotations": {"io.containerd.image.name": name}})
            legacy.append({"Config": config, "RepoTags": [name], "Layers": layers})
        with tarfile.TarFile(fileobj=stream, mode="w", copybufsize=1 << 20) as tar:
            for place, blob in needed.items():
                tar.add(blob, place)
            for file, document in (_layout(index) | {"manifest.json": legacy}).items():
                add_file(tar, file, json.dumps(document).encode())
        return [str(entry["RepoTags"][0]) for entry in legacy]


def write(folder: Path, images: Mapping[str, tuple[Json, list[Path]]]) -> None:
    """`images` gives each `repository:tag` its configuration and its layers."""
    (blobs := folder / _BLOBS).mkdir(parents=True)
    for tar in {tar.name: tar for _, layers in images.values() for tar in layers}.values():
        (blobs / tar.name).hardlink_to(tar)
    _index(folder, {tag: _own_manifest(blobs, *image) for tag, image in images.items()})


def adopt(folder: Path, images: Mapping[str, list[Path]]) -> None:
    """`images` gives each `repository:tag` the files of its configuration and layers, named by digest."""
    (blobs := folder / _BLOBS).mkdir(parents=True)
    for part in {part for parts in images.values() for part in parts}:
        (blobs / part.name).hardlink_to(part)
    manifests = {
        tag: _manifest(blobs, config, [_descriptor("", one) | {"mediaType": _ANY_LAYER} for one in layers])
        for tag, (config, *layers) in images.items()
    }
    _index(folder, manifests)


def _index(folder: Path, manifests: dict[str, Json]) -> None:
    index = [manifest | {"annotations": {_REF_NAME: tag}} for tag, manifest in manifests.items()]
    for name, document in _layout(index).items():
        (folder / name).write_text(json.dumps(document))


def _layout(index: list[Json]) -> dict[str, object]:
    return {
        "index.json": {"schemaVersion": 2, "manifests": index},
        "oci-layout": {"imageLayoutVersion": "1.0.0"},
    }


def _own_manifest(blobs: Path, config: Json, layers: list[Path]) -> Json:
    descriptors = [_descriptor("layer.v1.tar", tar) for tar in layers]
    rootfs = {"type": "layers", "diff_ids": [descriptor["digest"] for descriptor in descriptors]}
    return _manifest(blobs, _save(blobs, config | {"rootfs": rootfs}), descriptors)


def _manifest(blobs: Path, config: Path, descriptors: list[Json]) -> Json:
    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{MEDIA}.manifest.v1+json",
        "config": _descriptor("config.v1+json", config),
        "layers": descriptors,
    }
    return _descriptor("manifest.v1+json", _save(blobs, manifest))


def _save(blobs: Path, document: Json) -> Path:
    content = json.dumps(document).encode()
    path = blobs / hashlib.sha256(content).hexdigest()
    path.write_bytes(content)
    return path


def _descriptor(media: str, blob: Path) -> Json:
    return {"mediaType": f"{MEDIA}.{media}", "digest": f"sha256:{blob.name}", "size": blob.stat().st_size}
