"""Finds the credentials that the manifests revealed wherever else they show, with or without a name."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from ahocorasick_rs import AhoCorasick, MatchKind

from kubedrill.capture.credentials.names import suspicion_of
from kubedrill.capture.credentials.text import Find
from kubedrill.capture.credentials.values import is_location, looks_random
from kubedrill.formats.documents import Json

SHORTEST_SOUGHT = 6  # A shorter value, such as a port or "admin", would blot out unrelated text.
_LONGEST_SOUGHT = 10_000  # A longer one, such as a Helm release, would cost much and is not repeated whole.
_PUBLIC_FIELDS = {"name", "image", "mountPath", "labels", "serviceAccountName"}
_WORD = re.compile(r"[A-Z]?[a-z]{1,15}")
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"(?<!\\)[A-Za-z/_.-]$"), re.compile(r"[\w/-]|\.\w|:(?:v?\d|//)")


class Repeats:
    def __init__(self, values: set[str], objects: Sequence[Json]) -> None:
        # To hide a password such as "postgres" within names would both garble them and give it away.
        names = " ".join(f"{one['metadata']['name']} {one['metadata'].get('namespace')}" for one in objects)
        public = " ".join(set(_public(objects))) if values else ""

        def is_common(value: str) -> bool:
            if len(value) < SHORTEST_SOUGHT or value in names:
                return True
            is_telling = _WORD.fullmatch(value) and suspicion_of(value)
            return not looks_random(value) and bool(is_telling or value in public or _is_path(value))

        values = {value for value in values if len(value) <= _LONGEST_SOUGHT}
        sought = {value for value in values if not is_common(value.strip())}
        self.too_common = len(values - sought)
        self.spellings = {form: value.strip() for value in sought for form in _spellings(value)}
        self._finder = AhoCorasick(list(self.spellings), matchkind=MatchKind.LeftmostLongest)

    def within(self, text: str) -> Iterator[Find]:
        """A plain word counts only where it stands alone, and not in a path, a host or a longer word."""
        for _, start, end in self._finder.find_matches_as_indexes(text):
            joined = _JOINED_BEFORE.search(text, max(0, start - 1), start) or _JOINED_AFTER.match(text, end)
            if not (joined and _WORD.fullmatch(text, start, end) and not looks_random(text[start:end])):
                yield Find(start, end, "repeats of these")


def _public(value: Any) -> Iterator[str]:
    """The names, images, paths and labels in a manifest."""
    if isinstance(value, dict):
        for name, one in value.items():
            if name in _PUBLIC_FIELDS:
                yield str(one)
            elif name not in ("data", "stringData", "managedFields") and isinstance(one, dict | list):
                yield from _public(one)
    elif isinstance(value, list | tuple):
        for one in value:
            yield from _public(one)


def _is_path(value: str) -> bool:
    return value.startswith("/") and is_location(value)


def _spellings(value: str) -> set[str]:
    bare = value.encode(errors="replace").decode().strip()
    encoded = {base64.b64encode(one.encode(errors="replace")).decode() for one in (value, bare)}
    return {bare, quote(bare, safe=""), json.dumps(bare)[1:-1], *encoded}
