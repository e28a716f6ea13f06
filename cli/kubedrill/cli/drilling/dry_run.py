"""`drill --dry-run`: the steps that runbooks would take, with no cluster."""

from collections.abc import Sequence
from textwrap import indent

from rich.text import Text

from kubedrill.cli.terminal import out
from kubedrill.formats.runbook import Runbook, RunbookFolder
from kubedrill.formats.runbook.alerts import KnownAlert
from kubedrill.formats.text import plain


def list_steps(source: Runbook | RunbookFolder, alerts: Sequence[KnownAlert]) -> None:
    """A file that a drill would refuse is refused here too, once it is listed."""
    if isinstance(source, Runbook):
        _list(source)
        source.require_runnable(alerts)
        return
    ready = 0
    for runbook in source.runbooks:
        _list(runbook)
        ready += not (needs := runbook.needs(alerts))
        for need in needs:
            out.print(Text(plain(f"  Cannot run, {need}"), "yellow"))
        out.print()
    for problem in source.unreadable:
        out.print(Text(plain(problem), "red"))
    out.print(f"{ready} of {len(source.runbooks) + len(source.unreadable)} files can be run as they are")


def _list(runbook: Runbook) -> None:
    out.print(Text(plain(runbook.name), "bold"))
    for number, block in enumerate(runbook.blocks, 1):
        title = f"  Step {number}, line {block.line}" + (f", {block.title}" if block.title else "")
        out.print(plain(title + (" (manual)" if block.manual else " (optional)" if block.optional else "")))
        out.print(plain(indent(block.script.expandtabs(), "    | ", lambda _: True)))
    for passage in runbook.not_taken:
        out.print(Text(plain(f"  Not taken, {passage}"), "dim"))
