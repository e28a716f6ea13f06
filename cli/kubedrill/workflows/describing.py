"""`init` and `--dry-run`: what can be learned of an application with no cluster."""

from pathlib import Path

from kubedrill.apps.own.first_description import first_description
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats import paths
from kubedrill.formats.application import FILE
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.planning.selection import Selection, Survey, survey


def init(source: str, values: list[Path], out: Path, namespace: str | None) -> Path:
    """Writes a first `app.yaml`, and returns its path."""
    if (file := out / FILE).exists():
        raise BadInput(f"{file} exists already. Remove it, or choose another --out.")
    text = first_description(source, values, out, namespace)
    paths.require_writable(out)
    paths.replace_file(file, text)
    return file


def dry_run(selection: Selection, cluster: ClusterOptions, report: Reporter) -> Survey:
    return survey(selection, report, cluster_decoys=cluster.cluster_wide, images=False)
