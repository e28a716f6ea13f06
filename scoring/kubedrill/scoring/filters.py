"""A truth's regular expressions, which come from anyone and so must not be able to hang the scorer."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydantic_core import SchemaError, SchemaValidator, core_schema

from kubedrill.formats import limits

type Filter = Callable[[str], bool]

_CPU_SECONDS = 5


def compiled(expression: str) -> Filter | None:
    """Of a whole name, in any case. Python's engine backtracks; the one in pydantic takes linear time."""
    try:
        schema = core_schema.str_schema(pattern=f"(?i)^(?:{expression})$", regex_engine="rust-regex")
        return SchemaValidator(schema).isinstance_python
    except SchemaError:
        return None


class Allowance:
    """Each expression is quick, but thousands of large ones against thousands of names are not."""

    def __init__(self) -> None:
        self._left = float(_CPU_SECONDS)

    @contextmanager
    def spending(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        self._left -= time.thread_time() - began
        if self._left < 0:
            raise limits.past("the ground truth", f"matching its groups takes more than {_CPU_SECONDS} s")
