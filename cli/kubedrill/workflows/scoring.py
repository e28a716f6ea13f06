"""`score`: one answer against one truth."""

from pathlib import Path

from kubedrill.formats.documents import read_bytes
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.trial import Score
from kubedrill.formats.truth import load_truth
from kubedrill.scoring.score import Scorer
from kubedrill.scoring.timeline import survey


def score_files(truth: Path, answer: Path) -> Score:
    """The evidence beside the truth, if there is any, tells what each wrong name is."""
    known, content, ours = load_truth(truth), read_bytes(answer), IncidentFolder(truth.parent).snapshot
    return Scorer(known, survey(ours if ours.is_dir() else truth.parent)[0]).score_file(content, answer)[1]
