"""The name under which the API serves a kind."""

import re

from kubedrill.formats.entity import KINDS


def plural_of(kind: str) -> str:
    """That of a custom kind is in its definition, which a snapshot may lack. Nearly all are regular."""
    if kind in KINDS:
        return KINDS[kind].plural
    return (
        re.sub("(?<=[^aeiou])y$", "ie", re.sub("(ss|x|ch|sh)$", r"\1e", kind.lower())).removesuffix("s") + "s"
    )
