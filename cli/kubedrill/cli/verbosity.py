"""`-v`, which every command takes."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from kubedrill.cli.grouping import declaring
from kubedrill.cli.terminal import configure_logging

Verbose = Annotated[
    int,
    typer.Option(
        "--verbose",
        "-v",
        count=True,
        metavar="",
        show_default=False,
        help="Log each step and each write to the cluster. Twice: the operator's libraries too.",
    ),
]


def set_verbosity(verbose: int) -> None:
    if verbose:
        configure_logging(verbose)


def with_verbosity(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def wrapped(verbose: int, **arguments: Any) -> None:
        set_verbosity(verbose)
        command(**arguments)

    option = inspect.Parameter("verbose", inspect.Parameter.KEYWORD_ONLY, default=0, annotation=Verbose)
    return declaring(wrapped, [*inspect.signature(command).parameters.values(), option])
