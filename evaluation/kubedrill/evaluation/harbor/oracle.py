"""An answer that scores 1."""

from collections.abc import Iterator

from kubedrill.formats.errors import BadInput
from kubedrill.formats.saved import SavedIncident
from kubedrill.scoring.score import Scorer
from kubedrill.scoring.timeline import survey


def right_names(incident: SavedIncident) -> list[str]:
    """One for each root. Where the truth gives a pattern in place of a name, a name that fits it."""
    scorer, named = Scorer(incident.truth), dict[str, str]()
    if incident.truth.control:
        return []
    for name in _candidates(incident, scorer.roots):
        for root in scorer.score([name]).found:
            named.setdefault(root, name)
        if len(named) == len(scorer.roots):
            return list(named.values())
    raise BadInput(
        f"no object in {incident.evidence} fits the root {min({*scorer.roots} - {*named})}, so its task "
        "would have no solution. Give that group a name in its ground truth."
    )


def _candidates(incident: SavedIncident, roots: list[str]) -> Iterator[str]:
    for root in roots:
        namespace, kind, names = root.split("/", 2)
        yield from (f"{namespace}/{kind}/{name}" for name in names.split("|"))
    inventory, _ = survey(incident.evidence)
    yield from inventory.objects if inventory else ()
