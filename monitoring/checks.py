"""Hurl's templates, queries, filters and predicates, in the form that `kubedrill.formats.hurl` gives them."""

import html
import json
import operator
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

import aiohttp

type Json = dict[str, Any]

ABSENT: Any = object()
# What a query or a predicate raises on a reply that is not what it takes.
MISMATCH = (AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Values(dict[str, Any]):
    """The variables of one run of a journey."""

    def __missing__(self, name: str) -> str:
        if name == "newUuid":
            return str(uuid.uuid4())
        if name == "newDate":
            return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        raise KeyError(name)

    def filled(self, template: list[str], *, escaped: bool = False) -> str:
        """Every second part names a variable. `escaped` is for a template that is JSON."""
        parts = list(template)
        for index in range(1, len(parts), 2):
            value = self[parts[index]]
            text = json.dumps(value, ensure_ascii=False)
            parts[index] = text if not isinstance(value, str) else text[1:-1] if escaped else value
        return "".join(parts)

    def stated(self, by: Json) -> Any:
        if "text" in by:
            return self.filled(by["text"])
        return self[by["variable"]] if "variable" in by else by.get("value")


@dataclass
class Reply:
    response: aiohttp.ClientResponse
    content: bytes
    seconds: float

    @cached_property
    def text(self) -> str:
        return self.content.decode(self.response.get_encoding(), errors="replace")

    @cached_property
    def document(self) -> Any:
        return json.loads(self.text)


def queried(stages: list[Json], reply: Reply, values: Values) -> Any:
    value = _source(stages[0]["name"], stages[0].get("argument"), reply, values)
    for stage in stages[1:]:
        value = _FILTERS[stage["name"]](value, stage.get("argument"))
    return value


def holds(check: Json, reply: Reply, values: Values) -> bool:
    try:
        value = queried(check["query"], reply, values)
        met = value is not ABSENT and bool(_PREDICATES[check["predicate"]](value, values.stated(check)))
    except MISMATCH:
        return False
    return met != bool(check.get("negated"))


def _source(name: str, argument: Any, reply: Reply, values: Values) -> Any:
    match name:
        case "status":
            return reply.response.status
        case "header":
            found = reply.response.headers.getall(argument, [ABSENT])
            return found[0] if len(found) == 1 else found
        case "cookie":
            return cookie.value if (cookie := reply.response.cookies.get(argument)) else ABSENT
        case "jsonpath":
            return _selected(reply.document, argument)
        case "variable":
            return values[argument]
        case "duration":
            return round(reply.seconds * 1000)
    return reply.text


def _selected(document: Any, segments: list[str | int | None]) -> Any:
    nodes = [document]
    for segment in segments:
        nodes = [child for node in nodes for child in _children(node, segment)]
    return nodes if None in segments else nodes[0] if nodes else ABSENT


def _children(node: Any, segment: str | int | None) -> list[Any]:
    match node, segment:
        case dict(), None:
            return list(node.values())
        case list(), None:
            return list(node)
        case dict(), str() if segment in node:
            return [node[segment]]
        case list(), int(index) if -len(node) <= index < len(node):
            return [node[index]]
    return []


def _equal(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


_FILTERS: dict[str, Callable[[Any, Any], Any]] = {
    "count": lambda value, _: len(value),
    "nth": operator.getitem,
    "regex": lambda value, pattern: found[1] if (found := re.search(pattern, value)) else ABSENT,
    "toInt": lambda value, _: int(value),
    "urlEncode": lambda value, _: quote(value),
    "urlDecode": lambda value, _: unquote(value),
    "htmlUnescape": lambda value, _: html.unescape(value),
}
_PREDICATES: dict[str, Callable[[Any, Any], Any]] = {
    "==": _equal,
    "!=": lambda value, other: not _equal(value, other),
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "contains": operator.contains,
    "includes": operator.contains,
    "matches": lambda value, pattern: re.search(pattern, value),
    "has": lambda value, one: one in (value if isinstance(value, list) else [value]),  # A header may repeat.
    "exists": lambda value, _: True,
    "isEmpty": lambda value, _: len(value) == 0,
    "isString": lambda value, _: isinstance(value, str),
    "isInteger": lambda value, _: type(value) is int,
    "isNumber": lambda value, _: type(value) in (int, float),
    "isBoolean": lambda value, _: isinstance(value, bool),
    "isCollection": lambda value, _: isinstance(value, list | dict),
}
