"""Reads a field of an object. One that was exported by hand may lack any of them."""

from typing import Any

from kubedrill.formats.documents import Json


def at(item: Any, path: str, default: Any = None) -> Any:
    for name in path.split("."):
        item = item.get(name) if isinstance(item, dict) else None
    return default if item is None else item


def has_condition(item: Json, name: str) -> bool:
    return any(
        (one.get("type"), one.get("status")) == (name, "True") for one in at(item, "status.conditions", [])
    )
