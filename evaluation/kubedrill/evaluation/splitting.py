"""Parts a set into a public and a held-out one, which share no seed or no mechanism."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Literal

from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from kubedrill.formats.saved import SavedIncident, load_incidents

type By = Literal["seed", "mechanism"]
type Parts = dict[str, list[SavedIncident]]


def split(source: Path, by: By, fraction: float, out: Path) -> Parts:
    if not 0 < fraction < 1:
        raise BadInput(f"--held-out is a fraction between 0 and 1, such as 0.2, not {fraction:g}")
    if out.resolve().is_relative_to(source.resolve()):
        raise BadInput(f"{out} is within {source}, which is to stay as it is. Choose another folder.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BadInput(f"{out} exists already, and is never overwritten. Choose another folder.")
    incidents = load_incidents(source)
    if foreign := [one for one in incidents if not one.record_file]:
        raise BadInput(f"{foreign[0].evidence} has no incident.json, and so no seed or mechanism to go by")
    parts = parted(incidents, by, fraction)

    target = out.resolve()
    paths.require_writable(target.parent)
    with paths.staging(target.parent) as staged:
        for name, members in parts.items():
            for one in members:
                # Not hard links, through which mending a copy would alter the source.
                paths.copy_tree(one.evidence.parent, staged / name / "incidents" / one.id)
        staged.rename(target)
    return parts


def parted(incidents: Sequence[SavedIncident], by: By, fraction: float) -> Parts:
    """Whole groups are held out, in a fixed order, as many as come nearest to the fraction."""

    def group(incident: SavedIncident) -> str:
        return str(incident.seed) if by == "seed" else incident.scenario

    sizes = Counter(map(group, incidents))
    if len(sizes) < 2:
        raise BadInput(f"every incident has the same {by}, so the set cannot be split by it")
    order = sorted(sizes, key=lambda name: hashlib.sha256(name.encode()).digest())
    if by == "mechanism":
        order = _across_families(order, {one.scenario: one.family for one in incidents})
    totals = list(accumulate(sizes[name] for name in order[:-1]))
    nearest = min(totals, key=lambda total: abs(total - fraction * len(incidents)))
    held = set(order[: totals.index(nearest) + 1])
    return {
        "public": [one for one in incidents if group(one) not in held],
        "held-out": [one for one in incidents if group(one) in held],
    }


def _across_families(scenarios: list[str], family: dict[str, str]) -> list[str]:
    """First one of each family that has several, then more in proportion, and each one's last at the end."""
    members = defaultdict(list)
    for scenario in scenarios:
        members[family[scenario]].append(scenario)

    def turn(scenario: str) -> tuple[bool, float]:
        kin = members[family[scenario]]
        place = kin.index(scenario)
        # A family of one is on one side whatever is done, so it can make up the number at no cost.
        return (False, 0.5) if len(kin) == 1 else (place == len(kin) - 1, place / len(kin))

    return sorted(scenarios, key=turn)
