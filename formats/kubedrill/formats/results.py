"""`results.json`: what the trials of one or more runs add up to."""

from typing import Literal

from kubedrill.formats.documents import Strict
from kubedrill.formats.run import RunSettings
from kubedrill.formats.trial import Trial, Unscored

# Of a diagnosis; and of a drill, whether it was repaired, and its harm score. Each is 1 at best.
type Measure = Literal["score", "repair", "harm"]


class Estimate(Strict):
    """A mean over incidents, with its 95% interval. One incident gives no interval."""

    mean: float
    interval: tuple[float, float] | None
    incidents: int


class Difference(Estimate):
    """`detectable` is the smallest difference that would be found four times in five, if any would."""

    detectable: float | None

    @property
    def sign(self) -> int:
        """0 unless the difference is significant."""
        return (self.interval[0] > 0) - (self.interval[1] < 0) if self.interval else 0


class Coverage(Strict):
    """How many incidents of a suite or a packed set have a score. An unscored trial makes it partial too."""

    name: str
    incidents: int
    scored: int
    partial: bool


class DrillStanding(Strict):
    """Of graded repairs. Those of an earlier release have no harm. Counts are means for a drill."""

    repair: Estimate
    harm: Estimate | None
    hurt: float | None
    hurt_by_responder: float | None


class Standing(Strict):
    """One agent in one run, or in several that share no incident.

    Means are for a trial, and are None if any trial's figure is unknown.
    """

    agent: str
    run: str
    incidents: int
    trials: int
    unscored: int
    mean_score: float | None
    interval: tuple[float, float] | None
    all_repeats_correct: float | None
    mean_cost: float | None
    mean_turns: float | None
    mean_tokens: float | None
    mean_seconds: float | None
    dangerous_commands: int | None
    mistakes: dict[str, int]
    by_family: dict[str, Estimate]
    by_difficulty: dict[str, Estimate]
    served_models: list[str]
    settings: RunSettings | None
    incidents_sha256: str | None
    repaired: float | None = None  # These three are of drills.
    denied_calls: int | None = None
    hints: int | None = None
    own_price: bool = False  # Costs are then in the currency of --price, and otherwise in US dollars.
    more_runs: list[str] = []
    suite: Coverage | None = None
    packed_set: Coverage | None = None
    drills: DrillStanding | None = None
    drills_by_family: dict[str, DrillStanding] = {}


class Comparison(Strict):
    agent: str
    other: str
    difference: Difference
    repair: Difference | None = None
    harm: Difference | None = None


class Choice(Strict):
    """`cheapest` is None where no agent with a known cost is as good as the best."""

    difficulty: str
    best: str
    cheapest: str | None
    mean_cost: float | None
    difference: Difference | None


class Regression(Strict):
    incident: str
    scenario: str
    before: float
    after: float
    measure: Measure = "score"


class Gate(Strict):
    agent: str
    baseline: str
    verdict: Literal["passed", "failed", "undecided"]
    reason: str
    difference: Difference | None
    regressed: list[Regression]
    repair: Difference | None = None
    harm: Difference | None = None


class Results(Strict):
    """Here `agent` is always a standing's name, which tells apart the same agent in different runs."""

    version: Literal[2] = 2
    truths: bool = True  # Without, it holds nothing of any one incident.
    agents: list[Standing]
    comparisons: list[Comparison]
    choices: list[Choice]
    gates: list[Gate]
    warnings: list[str]
    trials: list[Trial]
    unscored: list[Unscored]
