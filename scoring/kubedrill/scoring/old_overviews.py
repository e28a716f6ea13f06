"""Overviews of version 1, made as true as what was stored allows. Nothing is written back."""

from contextlib import suppress
from pathlib import Path

from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.overview import Moment, Overview, Reach, Traffic
from kubedrill.formats.saved import certified
from kubedrill.scoring.matching import Matcher
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.reach import IS, NAMESPACE_WIDE
from kubedrill.scoring.traffic import outermost

_NEVER_PAGES = "TargetDown"  # Version 1 kept no severity. This is the one built-in alert that is a warning.
_BY_NAME = {"Deployment": IS, "StatefulSet": IS, "DaemonSet": IS, "Service": "routes to"}


def up_to_date(overview: Overview, run: Path) -> Overview:
    """It is made anew if its incident lies in the run's folder, as `run` leaves it."""
    if overview.version > 1:
        return overview
    if (beside := IncidentFolder(run / "incidents" / overview.incident)).record.exists():
        with suppress(BadInput):  # An incident that was altered since tells nothing of the run.
            if ((incident := certified(beside)).sha256, incident.truth) == (overview.sha256, overview.truth):
                return overview_of(incident)
    roots = sorted(Matcher(overview.truth).roots.values())
    services = {end for edge in overview.edges for end in (edge.source, edge.target)}
    return overview.model_copy(
        update={
            "timeline": _with_roles(overview, set(roots)),
            "traffic": _whole_steps(overview),
            "reach": [_reach(root, services) for root in roots],
        }
    )


def _with_roles(overview: Overview, roots: set[str]) -> list[Moment]:
    """Nothing pages before the fault, or the play is refused."""
    broken = next((claim.finding for claim in overview.certificate if claim.name == "broken"), None)
    timeline = []
    for moment in overview.timeline:
        role = None
        if overview.fault_time and moment.time >= overview.fault_time:
            if moment.kind == "change" and moment.subject in roots:
                role, roots = "fault", roots - {moment.subject}
            elif moment.kind == "alert":
                role = (
                    "page"
                    if (moment.subject in broken if broken else moment.subject != _NEVER_PAGES)
                    else None
                )
        timeline.append(moment.model_copy(update={"role": role}))
    return timeline


def _whole_steps(overview: Overview) -> Traffic:
    series = [
        one.model_copy(update={"error_share": one.error_share[:-1], "mean_ms": one.mean_ms[:-1]})
        for one in overview.traffic.series
    ]
    return overview.traffic.model_copy(update={"series": series, "entry": outermost(series, overview.edges)})


def _reach(label: str, services: set[str]) -> Reach:
    """As far as a root's kind and name tell."""
    root = Entity(*label.split("/", 2))
    if root.kind in NAMESPACE_WIDE:
        return Reach(root=label, relation="applies to", whole_namespace=True)
    if root.kind in _BY_NAME and root.name in services:
        return Reach(root=label, relation=_BY_NAME[root.kind], services=[root.name])
    return Reach(root=label, relation="")
