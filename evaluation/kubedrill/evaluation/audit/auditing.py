"""The audit of a set, from its folders to the verdict. A bad incident is reported, and the rest go on."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kubedrill.agent.programs.reading import Snapshot
from kubedrill.evaluation.audit import workers
from kubedrill.evaluation.audit.guessing import Guessed, commonest_root, guessed, summarised
from kubedrill.evaluation.audit.soundness import certificate_problems, leak_problems
from kubedrill.formats.audit import Audit, BadIncident
from kubedrill.formats.captured import CapturedFolder
from kubedrill.formats.errors import BadInput
from kubedrill.formats.saved import SavedIncident, incident_folders, vouched
from kubedrill.scoring.score import Scorer

_SORTS = ("easy", "normal", "hard", "expert", "labelled")
# A namespace stands from its deployment until its proof is over, which is longer than its window.
_BESIDE = 120  # Seconds.
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error)


class _Stay(NamedTuple):
    """When an incident's namespace was in use."""

    namespace: str
    start: float
    end: float


def audit(folder: Path, advance: Callable[[], None] = lambda: None) -> Audit:
    places = incident_folders(folder)
    problems: dict[Path, list[str]] = defaultdict(list)
    loaded: dict[str, SavedIncident] = {}
    stays: dict[str, _Stay] = {}
    difficulties = []
    with workers.mapping(len(places)) as each:
        for place, (found, stay) in zip(places, each(_loaded, places), strict=True):
            if not isinstance(found, str) and (first := loaded.setdefault(found.id, found)) is not found:
                found = f"{first.evidence.parent} is the same incident"
            if isinstance(found, str):
                problems[place.path].append(found)
                advance()
            elif stay:
                stays[found.id] = stay

        for name in _SORTS:
            incidents = [
                one for one in loaded.values() if ("labelled" if one.label else one.difficulty) == name
            ]
            if not incidents:
                continue
            commonest, results = commonest_root(incidents), []
            neighbours = (_neighbours(stays.get(one.id), stays.values()) for one in incidents)
            outcomes = each(partial(_examined, commonest=commonest), incidents, neighbours)
            for incident, outcome in zip(incidents, outcomes, strict=True):
                if isinstance(outcome, Guessed):
                    results.append(outcome)
                else:
                    problems[incident.evidence.parent] += outcome
                advance()
            if results:
                difficulties.append(summarised(name, results, commonest))
    bad = [BadIncident(folder=str(path), problems=found) for path, found in sorted(problems.items())]
    return Audit(incidents=len(places), bad=bad, difficulties=difficulties)


def _loaded(place: CapturedFolder) -> tuple[SavedIncident | str, _Stay | None]:
    """The incident, or what is wrong with it."""
    try:
        incident = vouched(place)
        Scorer(incident.truth)  # It refuses a truth that is too costly to match.
        record = incident.record
    except (BadInput, OSError) as error:
        return str(error), None
    if not record:
        return incident, None
    return incident, _Stay(
        record.plan.namespace, record.window.start.timestamp(), record.window.end.timestamp()
    )


def _examined(incident: SavedIncident, neighbours: list[str], commonest: str) -> Guessed | list[str]:
    snapshot, problems = Snapshot(incident.evidence), list[str]()
    try:
        # A labelled incident has no certificate, and no machinery that could leak.
        if record := incident.record:
            problems += certificate_problems(record)
            problems += leak_problems(record, incident.evidence, snapshot, neighbours)
        return problems or guessed(incident, snapshot, commonest)
    except BadInput as error:
        return [*problems, str(error)]
    except _UNREADABLE as error:
        return [*problems, f"its snapshot cannot be read: {type(error).__name__}: {error}"]


def _neighbours(own: _Stay | None, stays: Iterable[_Stay]) -> list[str]:
    """Only an incident that ran at the same time could have left its name."""
    if not own:
        return []
    beside = (one for one in stays if one.start < own.end + _BESIDE and own.start - _BESIDE < one.end)
    return sorted({one.namespace for one in beside} - {own.namespace})
