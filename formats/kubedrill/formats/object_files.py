"""Finding a user's files, and the Kubernetes objects in them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kubedrill.formats.errors import BadInput


def files_in(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    found = (
        file for file in path.rglob("*") if not any(p.startswith(".") for p in file.relative_to(path).parts)
    )
    if not (files := sorted(file for file in found if not file.is_dir())):
        raise BadInput(f"{path} holds no files")
    return files


def items_of(document: Any) -> Iterator[Any]:
    if isinstance(document, list):
        yield from document
    elif isinstance(document, dict) and str(document.get("kind")).endswith("List") and "items" in document:
        # The API, unlike kubectl, gives the kind once for the whole list.
        about = {"apiVersion": document.get("apiVersion"), "kind": document["kind"].removesuffix("List")}
        yield from (about | item for item in document["items"] or [])
    elif document is not None:
        yield document
