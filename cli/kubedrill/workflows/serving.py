"""`serve`: a saved incident behind kubectl and PromQL, for a person."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.snapshot import FILES, require_within_limits
from kubedrill.serving.served import ServedSnapshot, serve_snapshot


@contextmanager
def serve_incident(
    incident: Path, file: Path | None, report: Reporter
) -> Iterator[tuple[ServedSnapshot, Path]]:
    """Yields the kubeconfig's path too. That is `file` or a temporary one, and is removed at the end."""
    snapshot = _snapshot(incident)
    if file and (file.exists() or file.is_symlink()):
        raise BadInput(f"{file} exists already, and is never overwritten. Choose another --write-kubeconfig.")
    with ExitStack() as cleanup:
        file = file.absolute() if file else cleanup.enter_context(paths.temporary()) / "kubeconfig"
        paths.require_writable(file.parent)
        served = cleanup.enter_context(serve_snapshot(snapshot, report))
        with paths.staging(file.parent) as staged:  # A script may be waiting for the file to appear.
            (staged / file.name).touch(0o600)
            (staged / file.name).write_text(yaml.safe_dump(served.kubeconfig), encoding="utf-8")
            cleanup.callback(file.unlink, missing_ok=True)
            (staged / file.name).rename(file)
        yield served, file


def _snapshot(incident: Path) -> Path:
    """No truth is needed, so an incident that has no label yet is served, and one that was packed without."""
    if not incident.is_dir():
        raise BadInput(f"{incident} is not a folder. Name an incident's, as in DIR/incidents/ID.")
    found = [folder for folder in (incident / "snapshot", incident) if _is_snapshot(folder)][:1] or sorted(
        filter(_is_snapshot, [*incident.glob("incidents/[!.]*/snapshot"), *incident.glob("[!.]*/snapshot")])
    )
    if not found:
        raise BadInput(f"{incident} holds no snapshot. Name an incident's folder, as in DIR/incidents/ID.")
    if len(found) > 1:
        raise BadInput(
            f"{incident} holds {len(found)} incidents. Name one of them, such as {found[0].parent}."
        )
    require_within_limits(found[0])
    return found[0]


def _is_snapshot(folder: Path) -> bool:
    return any((folder / name).is_file() for name in FILES.values())
