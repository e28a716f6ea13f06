"""A run: every repeat of one agent on a set of incidents, under settings that may not change halfway."""

import hashlib
import json
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue

from kubedrill.agent.abilities import is_priced
from kubedrill.agent.attempt import Agent, FatalToRun
from kubedrill.agent.sandbox import Sandbox
from kubedrill.evaluation.claims import claims_on, differences, run_lock
from kubedrill.evaluation.journal import Budget
from kubedrill.evaluation.snapshot_trials import SnapshotTrials, key_of
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.overview import stored_overviews
from kubedrill.formats.run import Run, RunSettings, SetSummary, load_run
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.trial import Trial, stored_answers, trials_in
from kubedrill.formats.truth import Truth

type Report = Callable[[SavedIncident, Trial | KubedrillError], None]


def has_begun(run: Path) -> bool:
    return any(run.glob("trials/[!.]*")) or any(run.glob("answers/[!.]*"))


def require_same_settings(run: Path, settings: RunSettings) -> Run | None:
    """The run's record, or a refusal of other settings. Until a trial is finished, they are free."""
    before = load_run(run)
    if not before or not has_begun(run):
        return None
    if changed := differences(before.settings, settings):
        raise BadInput(f"{run} has other settings. Repeat them, or use another --out.{changed}")
    return before


def plans_of(incidents: Sequence[SavedIncident]) -> dict[str, str]:
    return {one.id: one.plan_digest for one in incidents if one.plan_digest}


def record_run(
    run: Path, agent: Agent, incidents: Sequence[SavedIncident], repeats: int, suite: str | None = None
) -> None:
    digests, truths = ({one.id: getattr(one, field) for one in incidents} for field in ("sha256", "truth"))
    packed = incidents[0].packed_set if incidents else None
    is_one_set = all(one.packed_set == packed for one in incidents)
    summary = SetSummary(name=packed.name, incidents=len(packed.incidents)) if packed and is_one_set else None
    write_run(
        run,
        agent.settings,
        digests,
        truths,
        repeats,
        plans=plans_of(incidents),
        suite=suite,
        packed_set=summary,
    )


def write_run(
    run: Path,
    settings: RunSettings,
    digests: dict[str, str],
    truths: dict[str, Truth],
    repeats: int,
    *,
    plans: dict[str, str] | None = None,
    suite: str | None = None,
    packed_set: SetSummary | None = None,
    adding: bool = False,
) -> None:
    """Writes `run.json`, or refuses. A run may gain incidents and repeats, and nothing else may change.

    With `adding`, the incidents that it has already need not be given.
    """
    with run_lock(run):
        before, earlier = require_same_settings(run, settings), load_run(run)
        if earlier and adding:
            digests = earlier.incidents | digests
        if earlier and len(claims_on(run)) > 1 and not differences(earlier.settings, settings):
            before = earlier  # Another command is about to finish trials of it.
        if before and (lost := sorted(name for name, _ in before.incidents.items() - digests.items())):
            raise BadInput(
                f"{run} was begun on another set of incidents: {lost[0]} is missing or differs. "
                "Use another --out."
            )
        for name, overview in stored_overviews(run).items():
            if before and truths.get(name, overview.truth) != overview.truth:
                if truths[name].withheld:
                    raise BadInput(
                        f"{run} has been scored, and holds truths that this set lacks. Use another --out."
                    )
                raise BadInput(
                    f"the truth of {name} has changed. First run `kubedrill rescore {run} --truths DIR`."
                )
        finished = [*trials_in(run), *stored_answers(run).values()]
        served = {one.usage.served_model for one in finished if one.agent == settings.agent}
        # What was said once holds for the rest of the run.
        if earlier and earlier.settings.agent == settings.agent:
            settings = settings.model_copy(update={"name": settings.name or earlier.settings.name})
            suite = suite or (earlier.suite if before or earlier.incidents == digests else None)
        Run(
            kubedrill=version("kubedrill"),
            settings=settings,
            repeats=max(repeats, before.repeats if before else 0),
            incidents=digests,
            incidents_sha256=hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest(),
            served_models=sorted(filter(None, served)),
            plans=plans or {},
            suite=suite,
            packed_set=packed_set,
        ).save(run)


def open_budget(run: Path, agent: Agent, cap: float | None) -> Budget | None:
    if cap is not None and not is_priced(agent):
        raise BadInput(
            f"--max-cost needs --price, since the table of known models has no price for "
            f"{agent.name} at this endpoint"
        )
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
        key = key_of(incident, agent, repeat)
        if endings and not (key.folder(run).exists() or key.answer_folder(run).exists()):
            return None
        try:
            return trials.make(incident, agent, repeat, stop)
        except KubedrillError as failure:
            if isinstance(failure, FatalToRun | BadInput):
                endings.append(failure)
            return failure

    # Round by round, so that a run that is cut short has seen as many incidents as it could.
    waiting = deque((incident, repeat) for repeat in range(1, repeats + 1) for incident in incidents)
    # An interrupt may leave a lock held, as within `as_completed`. Waiting on this queue takes none.
    ended = SimpleQueue[tuple[SavedIncident, Trial | KubedrillError | None] | BaseException]()

    def work() -> None:
        while not stop.is_set():
            try:
                incident, repeat = waiting.popleft()
            except IndexError:
                return
            try:
                ended.put((incident, one(incident, repeat)))
            except BaseException as error:
                ended.put(error)

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for _ in range(jobs):
                pool.submit(work)
            for _ in range(len(incidents) * repeats):
                if isinstance(news := ended.get(), BaseException):
                    raise news
                if outcome := news[1]:
                    report(news[0], outcome)
        finally:
            stop.set()
    record_run(run, agent, incidents, repeats)
    return endings[0] if endings else None
