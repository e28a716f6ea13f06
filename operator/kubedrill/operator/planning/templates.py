"""Fills in the `{{ ... }}` of a scenario. Scenario files come from users, so expressions run sandboxed."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput

# Only `{{ }}` has a meaning: `${#list[@]}` and `{%` in a script or a log format stay as they are.
_EXPRESSION = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_ENVIRONMENT = ImmutableSandboxedEnvironment(undefined=StrictUndefined)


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
    except Exception as error:  # An expression can fail in any way that Python can.
        raise BadInput(f"{where}: cannot evaluate {{{{{expression}}}}}: {error}") from error


@lru_cache(4096)
def _compiled(expression: str) -> Callable[[Json], Any]:
    return _ENVIRONMENT.compile_expression(expression, undefined_to_none=False)


def _plain(value: Any) -> list[Any]:
    """Filters such as `select` give generators. An undefined name raises its error when it is iterated."""
    return list(value)
