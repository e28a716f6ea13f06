"""Reads what `--runbook` names, and says what it needs before any cluster starts."""

from collections.abc import Mapping
from pathlib import Path

from kubedrill.apps.own.loading import load_app
from kubedrill.formats.documents import read_bytes
from kubedrill.formats.progress import Reporter
from kubedrill.formats.runbook import Runbook, RunbookFolder, load_folder
from kubedrill.formats.runbook.alerts import KnownAlert, known_alerts
from kubedrill.formats.runbook.loading import read_runbook


def read_runbooks(path: Path, values: Mapping[str, str]) -> Runbook | RunbookFolder:
    return load_folder(path, values) if path.is_dir() else read_runbook(read_bytes(path), path, values)


def alerts_of(app: Path | None) -> list[KnownAlert]:
    """Planning loads the application again, and makes its remarks then."""
    return known_alerts(load_app(app, lambda _: None, images=False).rules if app else ())


def ready_runbooks(
    path: Path, values: Mapping[str, str], app: Path | None, report: Reporter
) -> Runbook | RunbookFolder:
    """A file is refused if it needs anything. In a folder, it may be one that no page will call for."""
    source, alerts = read_runbooks(path, values), alerts_of(app)
    if isinstance(source, Runbook):
        source.require_runnable(alerts)
        return source
    for problem in source.unreadable:
        report(problem, "warning")
    for runbook in source.runbooks:
        if runbook.blocks and (needs := runbook.needs(alerts)):
            report("\n  ".join([f"{runbook.name} will fail if a page calls for it:", *needs]), "warning")
    return source
