"""Lets commands share a group of options, which reach each as one value."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any


def with_group(
    command: Callable[..., None],
    name: str,
    options: Mapping[str, inspect.Parameter],
    make: Callable[..., object],
) -> Callable[..., None]:
    """Replaces the command's parameter `name` by these options, and passes it what `make` makes of them."""

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        value = make(**{option: arguments.pop(option) for option in options})
        command(**{name: value}, **arguments)

    own = [one for one in inspect.signature(command).parameters.values() if one.name != name]
    return declaring(wrapped, [*own, *options.values()])


def declaring(wrapped: Callable[..., None], declared: Iterable[inspect.Parameter]) -> Callable[..., None]:
    """Has typer take these for the function's parameters."""
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in declared]
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapped
