"""Fills in the `{{ ... }}` of a scenario. Scenario files come from users, so expressions run sandboxed."""

import json
import re
from collections.abc import Callable, Sized
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, UndefinedError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from kubedrill.apps.application import Unfit
from kubedrill.formats.documents import Json, suggestion
from kubedrill.formats.errors import BadInput

# Only `{{ }}` has a meaning: `${#list[@]}` and `{%` in a script or a log format stay as they are.
_EXPRESSION = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_LONGEST_PRODUCT = 100_000


class _Bounded(ImmutableSandboxedEnvironment):
    """The sandbox limits `range`. These operators are the other short ways to ask for gigabytes."""

    intercepted_binops = frozenset(["*", "**"])

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(side) if isinstance(side, Sized) else abs(side) for side in (left, right)]
        repeats = any(isinstance(side, Sized) for side in (left, right))
        if operator == "**" or (repeats and sizes[0] * sizes[1] > _LONGEST_PRODUCT):
            raise OverflowError(f"there is no **, and * repeats up to {_LONGEST_PRODUCT} items")
        return super().call_binop(context, operator, left, right)


_ENVIRONMENT = _Bounded(undefined=StrictUndefined)


def fill(value: Any, variables: Json, where: str) -> Any:
    """A string that is one expression takes that expression's type."""
    match value:
        case dict():
            return {
                str(fill(k, variables, where)): fill(v, variables, f"{where}.{k}".lstrip("."))
                for k, v in value.items()
            }
        case list():
            return [fill(item, variables, f"{where}.{index}") for index, item in enumerate(value)]
        case str():
            first = _EXPRESSION.match(value)
            if first and first.end() == len(value):
                return _evaluate(first[1], variables, where)
            return _EXPRESSION.sub(lambda found: str(_evaluate(found[1], variables, where)), value)
    return value


def _evaluate(expression: str, variables: Json, where: str) -> Any:
    try:
        result = _compiled(expression)(variables)
        return json.loads(json.dumps(result, default=_plain))
    except Unfit:
        raise
    except Exception as error:  # An expression can fail in any way that Python can.
        unknown = (
            re.search(r"'(\w+)'(?: is undefined)?$", str(error))
            if isinstance(error, UndefinedError)
            else None
        )
        hint = suggestion(unknown[1], _words(variables)) if unknown else ""
        raise BadInput(f"{where}: cannot evaluate {{{{{expression}}}}}: {error}.{hint}") from error


def _words(value: Any) -> set[str]:
    """The names of the variables, and of their fields at any depth."""
    if isinstance(value, dict):
        return {*map(str, value), *_words(list(value.values()))}
    return set().union(*map(_words, value)) if isinstance(value, list) else set()


@lru_cache(4096)
def _compiled(expression: str) -> Callable[[Json], Any]:
    return _ENVIRONMENT.compile_expression(expression, undefined_to_none=False)


def _plain(value: Any) -> list[Any]:
    """Filters such as `select` give generators. An undefined name raises its error when it is iterated."""
    return list(value)
