"""What a trial holds beyond its score when the incident was live: the repair, and how it was made."""

from typing import Literal

from kubedrill.formats.documents import Strict

CALLS_FILE = "api_calls.jsonl"

type CheckName = Literal["recovered", "soaked", "restarted", "intact"]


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

    @property
    def verdict(self) -> str:
        if self.skipped:
            return f"not run: {self.skipped}"
        said = [f"failed: {self.failure}"] if self.failure else []
        said += [f"did harm: {'; '.join(self.harm)}"] if self.harm else []
        return "; ".join([*said, *(self.changed or ([] if said else ["changed nothing"]))])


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

    @property
    def repaired(self) -> bool | None:
        return all(check.passed for check in self.checks) if self.checks else None

    @property
    def failure(self) -> str | None:
        """A runbook with a step that fails needs mending, even where its other steps repair the fault."""
        failed = [f"step {step.number} failed: {step.failure}" for step in self.steps if step.failure][:1]
        failed += [f"not {check.name}: {check.finding}" for check in self.checks if not check.passed]
        return "; ".join(failed) or None

    @property
    def verdict(self) -> str:
        return self.failure or ("repaired" if self.checks else "read-only")
