"""Boils a snapshot down to its overview."""

import json
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kubedrill.formats.documents import read_bytes
from kubedrill.formats.entity import Entity
from kubedrill.formats.overview import Claim, Edge, Overview, Reach
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.snapshot import TOPOLOGY, require_within_limits
from kubedrill.formats.truth import Truth
from kubedrill.scoring.matching import Matcher
from kubedrill.scoring.reach import ObjectLinks
from kubedrill.scoring.records import ODD, PlayedWindow, rows
from kubedrill.scoring.timeline import survey, timeline_of
from kubedrill.scoring.traffic import RequestTally

_STEPS = 60
_SPANS_FOR_TOPOLOGY = 200_000


def overview_of(incident: SavedIncident, played: PlayedWindow | None = None) -> Overview:
    """`played` is for a drill, which has no record to tell its plan and its times."""
    folder, record = incident.evidence, incident.record
    require_within_limits(folder)
    played = PlayedWindow.of(record) if record else played
    links, edges = ObjectLinks(), _edges(folder)
    inventory, changes = survey(folder, links.see)
    timeline = timeline_of(folder, changes, played)
    tally = RequestTally(played, timeline)
    tally.add_snapshot(folder)
    return Overview(
        incident=incident.id,
        scenario=incident.scenario,
        seed=incident.seed,
        family=incident.family,
        difficulty=incident.difficulty,
        sha256=incident.sha256,
        truth=incident.truth,
        inventory=inventory,
        fault_time=played.fault if played else None,
        certificate=[Claim(name=p.name, finding=p.finding) for p in record.certificate] if record else [],
        timeline=timeline,
        traffic=tally.traffic(edges, _STEPS),
        edges=edges,
        labelled=incident.label is not None,
        reach=reach_of(incident.truth, inventory.objects if inventory else [], links, edges),
    )


def reach_of(truth: Truth, objects: list[str], links: ObjectLinks, edges: list[Edge]) -> list[Reach]:
    """A truth may give a root as a pattern. A root that was deleted earlier is not among the objects."""
    services = {end for edge in edges for end in (edge.source, edge.target)}
    matcher, present = Matcher(truth), [Entity(*name.split("/", 2)) for name in objects]
    found = []
    for family, label in sorted(matcher.roots.items(), key=lambda root: root[1]):
        root = Entity(*label.split("/", 2))
        if label not in objects:
            # A pattern for Pods stands for their workload, which comes first by its kind's name.
            fitting = (
                one
                for one in present
                if (target := matcher.match(one)) and matcher.family[target.id] == family
            )
            root = next(fitting, root)
        reach = Reach(root=label, relation="")
        with suppress(*ODD):
            reach = links.reach(label, root, services)
        found.append(reach)
    return found


def _edges(folder: Path) -> list[Edge]:
    """ITBench's folders have no topology, so theirs is drawn from the first spans."""
    if (folder / TOPOLOGY).is_file():
        with suppress(*ODD):
            return [Edge(**edge) for edge in json.loads(read_bytes(folder / TOPOLOGY))["edges"]]
    spans = {
        row.get("SpanId"): (
            row.get("ServiceName", ""),
            row.get("ParentSpanId"),
            row.get("StatusCode") == "Error",
        )
        for row in islice(rows(folder, "traces"), _SPANS_FOR_TOPOLOGY)
    }
    calls, errors = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for service, parent, failed in spans.values():
        if parent in spans and (caller := spans[parent][0]) != service:
            calls[caller, service] += 1
            errors[caller, service] += failed
    return [
        Edge(source=a, target=b, calls=count, errors=errors[a, b]) for (a, b), count in sorted(calls.items())
    ]
