"""Events, one to a line, among whatever else a command prints."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, OnErrorOmit, ValidationError, WrapValidator


def _unknown_if_odd(value: Any, validate: Any) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


def _storable(value: Any) -> Any:
    """JavaScript can cut a text between the halves of a surrogate pair, which no file could then hold."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


# These formats change from release to release, and one odd field must not cost the rest of its event.
type Maybe[T] = Annotated[T | None, WrapValidator(_unknown_if_odd)]
type Each[T] = list[OnErrorOmit[T]]
type Text = Annotated[str, BeforeValidator(_storable)]
type Count = Annotated[int, Field(ge=0, lt=2**40)]
type Amount = Annotated[float, Field(ge=0, lt=2**40)]


def documents(output: bytes) -> Iterator[dict[str, Any]]:
    """A line may also hold a list of them."""
    for line in output.splitlines():
        if line.startswith((b"{", b"[{")) and b'"type"' in line:
            with suppress(ValueError, RecursionError):
                found = json.loads(line.decode(errors="replace"))
                listed = found if isinstance(found, list) else [found]
                yield from (one for one in listed if isinstance(one, dict))


def events_of[E: BaseModel](model: type[E], found: list[dict[str, Any]]) -> list[E]:
    events = []
    for document in found:
        with suppress(ValidationError):
            events.append(model.model_validate(document))
    return events
