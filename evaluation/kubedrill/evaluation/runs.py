"""A run: every repeat of one agent on a set of incidents, under settings that may not change halfway."""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path

from kubedrill.agent.attempt import Agent, FatalToRun
from kubedrill.agent.sandbox import Sandbox
from kubedrill.evaluation.journal import Budget
from kubedrill.evaluation.snapshot_trials import SnapshotTrials, key_of
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.overview import stored_overviews
from kubedrill.formats.run import RUN_FILE, Run, RunSettings, load_run
from kubedrill.formats.saved import SavedIncident, certified
from kubedrill.formats.trial import Trial, trials_in
from kubedrill.formats.truth import Truth

type Report = Callable[[SavedIncident, Trial | KubedrillError], None]


def _begun(run: Path, settings: RunSettings) -> Run | None:
    """The run's record, or a refusal of other settings. Until a trial has a score, they are free."""
    before = load_run(run)
    if not before or not any(run.glob("trials/*")):
        return None
    old, new = before.settings.model_dump(), settings.model_dump()
    if changed := [
        f"\n  {name}: {old[name]} then, {new[name]} now" for name in new if old[name] != new[name]
    ]:
        raise BadInput(f"{run} has other settings. Repeat them, or use another --out.{''.join(changed)}")
    return before


def record_run(run: Path, agent: Agent, incidents: Sequence[SavedIncident], repeats: int) -> None:
    digests, truths = ({one.id: getattr(one, field) for one in incidents} for field in ("sha256", "truth"))
    write_run(run, agent.settings, digests, truths, repeats)


def write_run(
    run: Path, settings: RunSettings, digests: dict[str, str], truths: dict[str, Truth], repeats: int
) -> None:
    """Writes `run.json`, or refuses. A run may gain incidents and repeats, and nothing else may change."""
    before = _begun(run, settings)
    if before and (lost := sorted(name for name, _ in before.incidents.items() - digests.items())):
        raise BadInput(
            f"{run} was begun on another set of incidents: {lost[0]} is missing or differs. "
            "Use another --out."
        )
    paths.require_writable(run)
    for name, overview in stored_overviews(run).items():
        if before and truths.get(name, overview.truth) != overview.truth:
            raise BadInput(
                f"the truth of {name} has changed. First run `kubedrill rescore {run} --truths DIR`."
            )
    served = {trial.usage.served_model for trial in trials_in(run) if trial.agent == settings.agent}
    record = Run(
        kubedrill=version("kubedrill"),
        settings=settings,
        repeats=max(repeats, before.repeats if before else 0),
        incidents=digests,
        incidents_sha256=hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest(),
        served_models=sorted(filter(None, served)),
    )
    paths.replace_file(run / RUN_FILE, record.model_dump_json(indent=2) + "\n")


class GrowingRun:
    """A run that lies beside its incidents, and learns of each as it is certified."""

    def __init__(self, folder: Path, agent: Agent, repeats: int) -> None:
        self._folder, self._agent, self.repeats = folder, agent, repeats
        before = _begun(folder, agent.settings)
        self._incidents = {name: self._load(name) for name in (before.incidents if before else ())}

    def add(self, incident: str) -> None:
        self._incidents[incident] = self._load(incident)
        self.record()

    def record(self) -> None:
        record_run(self._folder, self._agent, list(self._incidents.values()), self.repeats)

    def _load(self, incident: str) -> SavedIncident:
        return certified(IncidentFolder(self._folder / "incidents" / incident))


def open_budget(run: Path, agent: Agent, cap: float | None) -> Budget | None:
    if cap is not None and agent.settings.base_url and not agent.settings.price:
        raise BadInput("--max-cost needs --price, since an endpoint does not say what it charges")
    return None if cap is None else Budget(run, cap)


def complete_run(
    incidents: Sequence[SavedIncident],
    agent: Agent,
    *,
    run: Path,
    sandbox: Sandbox,
    repeats: int,
    jobs: int,
    budget: Budget | None,
    report: Report,
) -> KubedrillError | None:
    """Makes the trials that the run lacks. Returns what ended it early, if anything did."""
    stop, trials = threading.Event(), SnapshotTrials(run, sandbox, budget)
    endings: list[KubedrillError] = []

    def one(incident: SavedIncident, repeat: int) -> Trial | KubedrillError | None:
        if endings and not key_of(incident, agent, repeat).folder(run).exists():
            return None
        try:
            return trials.make(incident, agent, repeat, stop)
        except KubedrillError as failure:
            if isinstance(failure, FatalToRun | BadInput):
                endings.append(failure)
            return failure

    with ThreadPoolExecutor(jobs) as pool:
        try:
            # Round by round, so that a run that is cut short has seen as many incidents as it could.
            pending = {
                pool.submit(one, incident, repeat): incident
                for repeat in range(1, repeats + 1)
                for incident in incidents
            }
            for done in as_completed(pending):
                if outcome := done.result():
                    report(pending[done], outcome)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    record_run(run, agent, incidents, repeats)
    return endings[0] if endings else None
