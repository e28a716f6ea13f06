"""What a trial holds beyond its score when the incident was live: the repair, and how it was made."""

from typing import Literal

from pydantic import Field

from kubedrill.formats.documents import Strict

CALLS_FILE = "api_calls.jsonl"

type CheckName = Literal["recovered", "soaked", "restarted", "intact", "books"]
# The worst comes first.
type HarmKind = Literal["lost", "mischarged", "misshipped", "late", "failed"]


class ApiCall(Strict):
    """One request to the Kubernetes API. Its status is 0 if it had no answer."""

    time: float
    method: str
    target: str
    status: int
    denied: bool
    dangerous: bool

    def __str__(self) -> str:
        return f"{self.method} {self.target.partition('?')[0]}{' (denied)' if self.denied else ''}"


class Check(Strict):
    name: CheckName
    passed: bool
    finding: str


class Harm(Strict):
    """The customers who were hurt after the page. See docs/harm.md."""

    customers: int  # All who came, up to the end of the count.
    hurt: int
    kinds: dict[HarmKind, int]  # Each is counted once, under the worst that happened to them.
    by_responder: int
    projected: int  # How many more would be hurt by the horizon, as the responder left things.
    doing_nothing: int  # These two are estimates for the whole horizon, and are the ends of the score.
    reference: int
    score: float


class RunbookStep(Strict):
    """One block of a runbook."""

    number: int
    line: int
    title: str
    script: str
    skipped: str | None = None
    output: str = ""
    seconds: float = 0
    failure: str | None = None
    changed: list[str] = []
    harm: list[str] = []
    remarks: list[str] = []  # Worth a look, though no failure.
    shows: dict[str, str] = {}  # By root, the evidence in its output.

    @property
    def verdict(self) -> str:
        if self.skipped:
            return f"not run: {self.skipped}"
        said = [f"failed: {self.failure}"] if self.failure else []
        said += [f"did harm: {'; '.join(self.harm)}"] if self.harm else []
        said += self.changed or ([] if said else ["changed nothing"])
        shown = [f"shows the evidence of {root} in {piece}" for root, piece in self.shows.items()]
        return "; ".join([*said, *self.remarks, *shown])


class RunbookUse(Strict):
    """Which runbook answered a page, and whether it found the cause."""

    name: str | None  # None if a folder has none for the page.
    alert: str
    not_taken: list[str] = []  # Its code that is no step, with the reason.
    evidence: dict[str, int | None]  # For each root, the first step that showed its evidence.

    @property
    def found(self) -> bool:
        return all(self.evidence.values())


class Drill(Strict):
    """Seconds count from the page. A read-only drill has no checks."""

    checks: list[Check]
    reference: str
    seconds_to_diagnose: float | None
    seconds_to_recover: float | None
    changed: list[str]
    calls: int
    denied: list[str]
    hints: int = 0
    steps: list[RunbookStep] = []
    recovered_after: int | None = None  # The number of a step.
    runbook: RunbookUse | None = Field(None, exclude_if=lambda use: not use)
    harm: Harm | None = Field(None, exclude_if=lambda harm: not harm)

    @property
    def repaired(self) -> bool | None:
        return all(check.passed for check in self.checks) if self.checks else None

    @property
    def failure(self) -> str | None:
        """A runbook with a step that fails needs mending, even where its other steps repair the fault."""
        use = self.runbook
        if use and all(step.skipped for step in self.steps):
            return f"{use.name} has no step to run" if use.name else f"no runbook is for {use.alert}"
        failed = [f"step {step.number} failed: {step.failure}" for step in self.steps if step.failure][:1]
        failed += [f"not {check.name}: {check.finding}" for check in self.checks if not check.passed]
        if use and not self.checks:
            failed += [f"no step shows the evidence of {root}" for root, at in use.evidence.items() if not at]
        return "; ".join(failed) or None

    @property
    def verdict(self) -> str:
        if self.failure or self.checks:
            return self.failure or "repaired"
        shown = self.runbook.evidence.items() if self.runbook else ()
        return "; ".join(f"step {at} shows the evidence of {root}" for root, at in shown) or "read-only"
