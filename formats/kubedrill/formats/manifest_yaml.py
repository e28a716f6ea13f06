"""YAML as kubectl reads it. PyYAML alone would take `10:30` for 630, and `1e3` and `y` for text."""

import base64
import json
import math
import re
from contextlib import suppress
from typing import Any

import yaml

from kubedrill.formats import limits

_PLAIN = "tag:kubedrill.dev,2025:plain"
_WORDS: dict[str, bool | None] = {
    spelling: meaning
    for words, meaning in (("y yes true on", True), ("n no false off", False), ("~ null", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")


class _Loader(yaml.CSafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and implicit[0] and value != "<<":
            return _PLAIN
        return super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


def _unquoted(text: str) -> object:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or not text.isascii() or len(text) > limits.YAML_NUMBER_LENGTH:
        return text
    digits = text.replace("_", "")
    with suppress(ValueError):
        return int(digits, 8 if _OCTAL.fullmatch(digits) else 0)
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return text


_Loader.add_constructor(_PLAIN, lambda _, node: _unquoted(node.value))
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Loader.add_constructor(
    "tag:yaml.org,2002:binary", lambda _, node: base64.b64decode(node.value).decode(errors="replace")
)


def yaml_documents(content: bytes, source: object) -> list[Any]:
    """By way of JSON, so that keys are text and no two parts are one object."""
    limits.require_few_aliases(content, source)
    return [json.loads(json.dumps(document)) for document in yaml.load_all(content, _Loader)]
