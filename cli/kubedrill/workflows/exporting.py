"""`export`: an experiment for Chaos Toolkit, or a data set for Harbor."""

from pathlib import Path

from kubedrill.evaluation.harbor.tasks import write_tasks
from kubedrill.formats.documents import Json, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder, Record
from kubedrill.formats.progress import Reporter
from kubedrill.formats.saved import load_incidents
from kubedrill.operator.export import exported
from kubedrill.planning.draws import with_shop
from kubedrill.planning.selection import Selection, select


def export_experiment(selection: Selection, report: Reporter) -> Json:
    (source,) = map(Path, selection.sources)
    if not source.is_dir():
        return exported(select(selection, report, cluster_decoys=False)[0].plan, selection.app)
    if selection.seed is not None:
        raise BadInput("an incident has its seed already: leave --seed out")
    plan = load(Record, file := IncidentFolder(source).record).plan
    try:
        return exported(with_shop(plan), selection.app)
    except BadInput as error:
        raise BadInput(f"{file}: {error}") from error


def export_harbor(folder: Path, out: Path, offline: bool, report: Reporter) -> list[Path]:
    """The folders of the tasks."""
    return write_tasks(load_incidents(folder), out, offline, report)
