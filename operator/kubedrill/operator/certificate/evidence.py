"""Evident: the snapshot, as it was saved, holds the evidence that the scenario names for each root."""

import json
from pathlib import Path

from kubedrill.formats.documents import Json
from kubedrill.formats.incident import Part
from kubedrill.formats.plan import Root
from kubedrill.formats.scenario import Evidence
from kubedrill.formats.snapshot import FILES, STORES, read_table, timestamp


def evident(snapshot: Path, roots: list[Root], fault_time: int) -> Part:
    def since(root: Root, evidence: Evidence) -> str:
        """A latent or a quiet root stands as it is from the start."""
        return "" if (root.latent or root.quiet) and evidence.source == "objects" else timestamp(fault_time)

    found = [
        {"root": str(root.change.entity), **_search(snapshot, evidence, since(root, evidence))}
        for root in roots
        for evidence in root.evidence
    ]
    missing = [_describe(Evidence(**entry["wanted"])) for entry in found if not entry["records"]]
    finding = (
        f"after the fault, the snapshot has no {' and no '.join(missing)}"
        if missing
        else f"the snapshot holds all {len(found)} pieces of evidence"
    )
    return Part(name="evident", passed=not missing, finding=finding, observations={"evidence": found})


def _search(snapshot: Path, evidence: Evidence, since: str) -> Json:
    times = []
    if evidence.source == "stores":
        last = sorted((snapshot / STORES).glob(f"{evidence.about or '*'}_at_*.txt"))[-1:]
        shown = [path for path in last if all(part in path.read_text() for part in evidence.contains)]
        return {"wanted": evidence.model_dump(), "records": len(shown), "first": None}
    for row in read_table(snapshot / FILES[evidence.source]):
        if row["Timestamp"] >= since:
            subject, text = _read(evidence.source, row)
            if evidence.about in (None, subject) and all(wanted in text for wanted in evidence.contains):
                times.append(row["Timestamp"])
    return {"wanted": evidence.model_dump(), "records": len(times), "first": min(times, default=None)}


def _read(source: str, row: dict[str, str]) -> tuple[str, str]:
    """What a row is about, and its text."""
    if source == "objects":
        item = json.loads(row["Body"])
        return f"{item['kind']}/{item['metadata']['name']}", row["Body"]
    if source == "events":
        event = json.loads(row["Body"])["object"]
        involved = event["involvedObject"]
        return f"{involved['kind']}/{involved['name']}", f"{event.get('reason')}: {event.get('message')}"
    return row["ServiceName"], "\t".join(row.values())


def _describe(evidence: Evidence) -> str:
    about = f" about {evidence.about}" if evidence.about else ""
    containing = f" containing {' and '.join(map(repr, evidence.contains))}" if evidence.contains else ""
    return f"{evidence.source}{about}{containing}"
