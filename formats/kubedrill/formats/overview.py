"""What a run keeps of each incident, so that it can be rescored and reported without the snapshot."""

from pathlib import Path
from typing import Literal

from kubedrill.formats import paths
from kubedrill.formats.documents import Strict, load
from kubedrill.formats.truth import Truth

HISTORY_FILE = "history.json"


class Inventory(Strict):
    """The objects of a snapshot, and those among them that someone changed during it."""

    objects: list[str]
    changed: list[str]


class Moment(Strict):
    """An action is a responder's call to the API. An alert's time is when it fired."""

    time: float
    kind: Literal["change", "alert", "log", "action"]
    subject: str
    text: str
    role: Literal["fault", "trigger", "decoy", "page"] | None = None


class Series(Strict):
    """The requests that one service served, at each step. None where there were none."""

    service: str
    error_share: list[float | None]
    mean_ms: list[float | None]


class Traffic(Strict):
    """A request counts in the step in which it ended. The first step begins at `start`."""

    start: float = 0
    step: int = 1
    series: list[Series] = []
    entry: str | None = None  # The service that users call.

    @property
    def end(self) -> float:
        return self.start + self.step * max((len(one.mean_ms) for one in self.series), default=0)


class Edge(Strict):
    source: str
    target: str
    calls: int
    errors: int


class Reach(Strict):
    """What a root acts on: some services, every pod of the namespace, or nothing that is known."""

    root: str
    relation: str  # As in "the root *selects* cart".
    services: list[str] = []
    whole_namespace: bool = False


class Claim(Strict):
    name: str
    finding: str


class Overview(Strict):
    """Version 1 has no roles and no reach, times an alert by when it was pending, and ends in a part step."""

    version: Literal[1, 2] = 2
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
    reach: list[Reach] = []

    @property
    def origin(self) -> str:
        """Where the truth comes from. ITBench's is given."""
        if self.truth.withheld:
            return "withheld"
        return "labelled" if self.labelled else "certified" if self.certificate else "given"

    def save(self, run: Path) -> None:
        paths.replace_file(overview_file(run, self.incident), self.model_dump_json() + "\n")


class DrillHistory(Strict):
    """One play of a drill, from its healthy start to the end of its grade. It lies in the trial's folder."""

    version: Literal[1] = 1
    timeline: list[Moment]
    traffic: Traffic
    began: float  # When the responder got the page.
    finished: float
    recovered: float | None
    restarted: float | None  # When the grade began to restart every Deployment.


def overview_file(run: Path, incident: str) -> Path:
    return run / "overviews" / f"{incident}.json"


def stored_overviews(run: Path) -> dict[str, Overview]:
    found = (load(Overview, path) for path in sorted(run.glob("overviews/*.json")))
    return {overview.incident: overview for overview in found}
