"""What a run keeps of each incident, so that it can be rescored and reported without the snapshot."""

from pathlib import Path
from typing import Literal

from kubedrill.formats import paths
from kubedrill.formats.documents import Strict, load
from kubedrill.formats.truth import Truth


class Inventory(Strict):
    """The objects of a snapshot, and those among them that someone changed during it."""

    objects: list[str]
    changed: list[str]


class Moment(Strict):
    time: float
    kind: Literal["change", "alert", "log"]
    subject: str
    text: str


class Series(Strict):
    """The requests that one service served, at each step. None where there were none."""

    service: str
    error_share: list[float | None]
    mean_ms: list[float | None]


class Traffic(Strict):
    start: float = 0
    step: int = 1
    series: list[Series] = []


class Edge(Strict):
    source: str
    target: str
    calls: int
    errors: int


class Claim(Strict):
    name: str
    finding: str


class Overview(Strict):
    version: Literal[1] = 1
    incident: str
    scenario: str
    seed: int | None
    family: str
    difficulty: str
    sha256: str
    truth: Truth
    inventory: Inventory | None
    fault_time: float | None
    certificate: list[Claim]
    timeline: list[Moment]
    traffic: Traffic
    edges: list[Edge]
    labelled: bool = False

    @property
    def origin(self) -> str:
        """Where the truth comes from. ITBench's is given."""
        if self.truth.withheld:
            return "withheld"
        return "labelled" if self.labelled else "certified" if self.certificate else "given"

    def save(self, run: Path) -> None:
        paths.replace_file(overview_file(run, self.incident), self.model_dump_json() + "\n")


def overview_file(run: Path, incident: str) -> Path:
    return run / "overviews" / f"{incident}.json"


def stored_overviews(run: Path) -> dict[str, Overview]:
    found = (load(Overview, path) for path in sorted(run.glob("overviews/*.json")))
    return {overview.incident: overview for overview in found}
