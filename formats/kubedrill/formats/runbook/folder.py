"""A folder of runbooks, from which each page takes its own."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.formats.documents import Json, read_bytes
from kubedrill.formats.errors import BadInput
from kubedrill.formats.runbook.loading import Runbook, checked_values, read_runbook

_SUFFIXES = (".md", ".markdown")


@dataclass(frozen=True)
class RunbookFolder:
    name: str
    sha256: str
    runbooks: list[Runbook]  # Each is named by its path within the folder.
    unreadable: list[str]  # Why each other Markdown file is none.

    def for_page(self, alerts: Sequence[Json]) -> tuple[list[Runbook], Json]:
        """The first alert that has a runbook, with all that fit it equally well. Or none, and the first."""
        for alert in alerts:
            scores = [fit(runbook, alert) for runbook in self.runbooks]
            if best := max(scores, default=0):
                return [one for one, score in zip(self.runbooks, scores, strict=True) if score == best], alert
        return [], alerts[0]


def pick(source: Runbook | RunbookFolder, alerts: Sequence[Json]) -> tuple[Runbook | None, Json]:
    """The runbook that answers, and the alert whose labels it gets. A lone file answers any page."""
    if isinstance(source, Runbook):
        return source, next((alert for alert in alerts if fit(source, alert)), alerts[0])
    fitting, alert = source.for_page(alerts)
    return next(iter(fitting), None), alert


def is_for_any(source: Runbook | RunbookFolder, alerts: Iterable[str]) -> bool:
    runbooks = [source] if isinstance(source, Runbook) else source.runbooks
    return any(runbook.fit(name) for name in alerts for runbook in runbooks)


def fit(runbook: Runbook, alert: Json) -> int:
    return runbook.fit(alert["labels"]["alertname"], alert.get("annotations", {}).get("runbook_url", ""))


def markdown_files(path: Path) -> dict[str, Path]:
    """By their paths within a folder, without the hidden ones. A file stands for itself."""
    if not path.is_dir():
        return {path.name: path}
    found = {
        file.relative_to(path).as_posix(): file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in _SUFFIXES and file.is_file()
    }
    if not (shown := {name: file for name, file in found.items() if "/." not in f"/{name}"}):
        raise BadInput(f"{path} has no Markdown file, whose name would end in .md")
    return shown


def load_folder(path: Path, values: Mapping[str, str]) -> RunbookFolder:
    """One bad file does not keep the others from being tried."""
    values, runbooks, unreadable = checked_values(values), [], []
    for name, file in markdown_files(path).items():
        try:
            runbooks.append(replace(read_runbook(read_bytes(file), file, values), name=name))
        except BadInput as error:
            unreadable.append(str(error))
    identity = hashlib.sha256(repr([(one.name, one.heading, one.sha256) for one in runbooks]).encode())
    return RunbookFolder(f"{path.resolve().name}/", identity.hexdigest(), runbooks, unreadable)
