"""The objects of a bundle that bear on the namespace, each of them once."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kubedrill.capture.exported.bundles.layouts import KIND_NAMES
from kubedrill.capture.exported.files import json_documents
from kubedrill.capture.exported.manifests import Version, key_of, version_of
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.relevance import BEYOND, bearing_on
from kubedrill.formats import limits
from kubedrill.formats.entity import KINDS, canonical_kind
from kubedrill.formats.manifest_yaml import yaml_documents
from kubedrill.formats.object_files import items_of

# troubleshoot.sh writes this over a value, and YAML takes it for an alias where the value had no quotes.
_MASK = re.compile(rb"(?<=[:-] )\*{3}HIDDEN\*{3}")


def versions_in(file: Path, clock: Clock) -> Iterator[Version]:
    kinds = (
        canonical_kind(KIND_NAMES.get(name, name.replace("-", ""))) for name in (file.parent.name, file.stem)
    )
    kind = next((kind for kind in kinds if kind in KINDS), None)
    implied = {"apiVersion": KINDS[kind].api_version, "kind": kind} if kind else {}
    for document in _documents(file):
        limits.require_shallow(file, document)
        if isinstance(document, dict) and "kind" not in document:
            document = document.get("items") or [] if "items" in document else document
        for item in items_of(document):
            yield version_of(implied | {name: value for name, value in item.items() if value != ""}, clock)


def relevant(versions: Iterable[Version], namespace: str) -> list[Version]:
    """A tool may store an object in several files, and at different moments. The newest counts."""
    newest = {key_of(one.item): one for one in sorted(versions, key=lambda one: one.touched)}
    items = [
        one.item
        for one in newest.values()
        if one.item["metadata"].get("namespace") == namespace or one.item["kind"] in ("Namespace", *BEYOND)
    ]
    kept = set(map(id, bearing_on(namespace, items)))
    return [newest[key] for key in sorted(newest) if id(newest[key].item) in kept]


def _documents(file: Path) -> Iterable[Any]:
    if file.suffix == ".json":
        return json_documents(file)
    return yaml_documents(_MASK.sub(b"(HIDDEN)", file.read_bytes()), file)
