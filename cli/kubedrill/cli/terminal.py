"""Results go to standard output and progress to standard error. Text is never read as markup or escapes."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TaskID, TimeElapsedColumn
from rich.text import Text

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)
_began = time.monotonic()


def plain(text: str) -> str:
    """An agent's or a cluster's text could hold codes that drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def progress(message: str, style: str = "") -> None:
    minutes, seconds = divmod(int(time.monotonic() - _began), 60)
    err.print(Text.assemble((f"{minutes}:{seconds:02} ", "dim"), (plain(message), style)))


def complain(message: str) -> None:
    err.print(Text.assemble(("error: ", "bold red"), plain(message)))


class Counter:
    def __init__(self, bar: Progress, task: TaskID) -> None:
        self._bar, self._task = bar, task

    def advance(self) -> None:
        self._bar.advance(self._task)


@contextmanager
def counting(total: int, noun: str) -> Iterator[Counter]:
    """A bar below the lines of progress, where a person is watching."""
    columns = (SpinnerColumn(), BarColumn(), MofNCompleteColumn(), noun, TimeElapsedColumn())
    with Progress(
        *columns,
        console=err,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        yield Counter(bar, bar.add_task(noun, total=total))
