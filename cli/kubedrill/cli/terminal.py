"""Results go to standard output, and progress and logs to standard error. Text is never read as markup."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
from rich.text import Text

from kubedrill.formats.progress import Level, ProgressEvent, Reporter
from kubedrill.formats.text import plain

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_STYLES = {"success": "green", "warning": "yellow", "error": "red"}
# Only these: the logs of HTTP clients can hold keys.
_LIBRARIES = ("kopf", "chaostoolkit")
_log = logging.getLogger("kubedrill.progress")


class _Handler(logging.Handler):
    """Each line begins with the minutes and seconds since the command began."""

    def emit(self, record: logging.LogRecord) -> None:
        minutes, seconds = divmod(int(record.relativeCreated / 1000), 60)
        is_progress = record.name == _log.name
        text = self.format(record) if is_progress else f"{record.name}: {self.format(record)}"
        style = getattr(record, "style", "dim" if record.levelno < logging.WARNING else "yellow")
        err.print(Text.assemble((f"{minutes}:{seconds:02} ", "dim"), (plain(text), style)))


def configure_logging(verbosity: int) -> None:
    """1 adds kubedrill's own debug lines to the progress, and 2 those of kopf and Chaos Toolkit."""
    levels = {"kubedrill": logging.DEBUG if verbosity else logging.INFO}
    for name, level in (levels | dict.fromkeys(_LIBRARIES if verbosity > 1 else (), logging.DEBUG)).items():
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [_Handler()], False
        logger.setLevel(level)


def _show(event: ProgressEvent) -> None:
    _log.info("%s", event.message, extra={"style": _STYLES.get(event.level, "")})


def reporter() -> Reporter:
    """For work that has nothing to count."""
    return Reporter(_show)


def progress(message: str, level: Level = "info") -> None:
    _show(ProgressEvent(message, level))


@contextmanager
def counting(noun: str) -> Iterator[Reporter]:
    """With a bar below the lines of progress, where a person is watching."""
    columns = (SpinnerColumn(), BarColumn(), MofNCompleteColumn(), noun, TimeElapsedColumn())
    with Progress(
        *columns,
        console=err,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task(noun, visible=False)

        def show(event: ProgressEvent) -> None:
            bar.update(task, completed=event.done, total=event.total, visible=bool(event.total))
            if event.message:
                _show(event)

        yield Reporter(show)


def complain(message: str) -> None:
    err.print(Text.assemble(("error: ", "bold red"), plain(message)))
