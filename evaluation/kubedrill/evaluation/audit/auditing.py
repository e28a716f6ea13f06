"""The audit of a set, from its folders to the verdict. A bad incident is reported, and the rest go on."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from kubedrill.agent.programs.reading import Snapshot
from kubedrill.evaluation.audit.guessing import Guessed, commonest_root, guessed, summarised
from kubedrill.evaluation.audit.soundness import certificate_problems, leak_problems
from kubedrill.formats.audit import Audit, BadIncident
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import Record
from kubedrill.formats.saved import SavedIncident, incident_folders, vouched
from kubedrill.scoring.score import Scorer

_SORTS = ("easy", "normal", "hard", "labelled")
# A namespace stands from its deployment until its proof is over, which is longer than its window.
_BESIDE = timedelta(minutes=2)
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error)


def audit(folder: Path, advance: Callable[[], None] = lambda: None) -> Audit:
    places = incident_folders(folder)
    problems: dict[Path, list[str]] = defaultdict(list)
    loaded: dict[str, SavedIncident] = {}
    for place in places:
        try:
            incident = vouched(place)
            Scorer(incident.truth)  # It refuses a truth that is too costly to match.
            if (first := loaded.setdefault(incident.id, incident)) is not incident:
                raise BadInput(f"{first.evidence.parent} is the same incident")
        except (BadInput, OSError) as error:
            problems[place.path].append(str(error))
            advance()

    records = [incident.record for incident in loaded.values() if incident.record]
    difficulties = []
    for name in _SORTS:
        if not (
            incidents := [
                one for one in loaded.values() if ("labelled" if one.label else one.difficulty) == name
            ]
        ):
            continue
        commonest, results = commonest_root(incidents), []
        for incident in incidents:
            outcome = _examined(incident, records, commonest)
            if isinstance(outcome, Guessed):
                results.append(outcome)
            else:
                problems[incident.evidence.parent] += outcome
            advance()
        if results:
            difficulties.append(summarised(name, results, commonest))
    bad = [BadIncident(folder=str(path), problems=found) for path, found in sorted(problems.items())]
    return Audit(incidents=len(places), bad=bad, difficulties=difficulties)


def _examined(incident: SavedIncident, records: Sequence[Record], commonest: str) -> Guessed | list[str]:
    record, snapshot = incident.record, Snapshot(incident.evidence)
    # A labelled incident has no certificate, and no machinery that could leak.
    problems = list(certificate_problems(record)) if record else []
    try:
        if record:
            problems += leak_problems(record, incident.evidence, snapshot, _neighbours(record, records))
        return problems or guessed(incident, snapshot, commonest)
    except BadInput as error:
        return [*problems, str(error)]
    except _UNREADABLE as error:
        return [*problems, f"its snapshot cannot be read: {type(error).__name__}: {error}"]


def _neighbours(record: Record, records: Sequence[Record]) -> Iterator[str]:
    """Only an incident that ran at the same time could have left its name."""
    start, end = (record.window.start - _BESIDE).timestamp(), (record.window.end + _BESIDE).timestamp()
    for other in records:
        overlaps = other.window.start.timestamp() < end and start < other.window.end.timestamp()
        if overlaps and other.plan.namespace != record.plan.namespace:
            yield other.plan.namespace
