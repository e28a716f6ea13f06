"""Reads runs into agent_runs: one agent's trials in one run, under a name that no other agent_run has."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.names import LONGEST_NAME
from kubedrill.formats.overview import Overview, stored_overviews
from kubedrill.formats.results import Measure
from kubedrill.formats.run import Run, load_run, run_folders
from kubedrill.formats.saved import certified
from kubedrill.formats.trial import Attempted, Trial, Unscored, stored_answers, stored_trials, stored_unscored
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.statistics import Key


@dataclass
class AgentRun:
    name: str
    agent: str  # As --agent had it.
    folder: Path
    run: Run | None
    trials: dict[Path, Trial]
    failures: dict[Path, Unscored]  # The last attempt at each trial that has no score.
    overviews: dict[str, Overview]
    more_folders: tuple[Path, ...] = ()  # Of the runs that were pooled with this one.

    @cached_property
    def scores(self) -> dict[Key, list[float]]:
        return self.measured("score")

    def measured(self, measure: Measure) -> dict[Key, list[float]]:
        return measured(self.trials.values(), measure)

    @property
    def given_name(self) -> str | None:
        return self.run.settings.name if self.run else None

    @property
    def own_price(self) -> bool:
        return bool(self.run and self.run.settings.price)

    @property
    def unscored(self) -> int:
        """Trials that were never begun count too."""
        planned = len(self.run.incidents) * self.run.repeats if self.run else 0
        return max(planned - len(self.trials), len(self.failures))

    def trait(self, incident: str, name: str) -> str:
        return getattr(self.overviews.get(incident), name, "unknown")


def measured(trials: Iterable[Trial], measure: Measure) -> dict[Key, list[float]]:
    """By incident. Trials that have no such measure are left out."""
    values = defaultdict(list)
    for trial in trials:
        if (value := _value(trial, measure)) is not None:
            values[trial.scenario, trial.incident].append(float(value))
    return dict(values)


def _value(trial: Trial, measure: Measure) -> float | None:
    if measure == "score":
        return trial.result.score
    if not (drill := trial.drill):
        return None
    return drill.repaired if measure == "repair" else drill.harm.score if drill.harm else None


def load_agent_runs(runs: Iterable[Path], *, pooled: bool = False) -> list[AgentRun]:
    """With `pooled`, runs that have the same settings and share no incident are one."""
    found: dict[Path, tuple[str, list[AgentRun]]] = {}
    for run in runs:
        folders = {folder.resolve(): folder for folder in run_folders(run)}
        found |= {
            real: (run.resolve().name, read_run(one)) for real, one in folders.items() if real not in found
        }
        if not any(found[real][1] for real in folders):
            raise _nothing_scored(run)
    agent_runs = [agent_run for _, some in found.values() for agent_run in some]
    agent_runs = _pooled(agent_runs) if pooled else agent_runs
    tell_apart(agent_runs, [found[one.folder.resolve()][0] for one in agent_runs])
    tell_apart(agent_runs, range(1, len(agent_runs) + 1))
    return agent_runs


def _pooled(agent_runs: list[AgentRun]) -> list[AgentRun]:
    pools: list[AgentRun] = []
    for agent_run in agent_runs:
        for place, pool in enumerate(pools):
            if joined := _joined(pool, agent_run):
                pools[place] = joined
                break
        else:
            pools.append(agent_run)
    return pools


def _joined(pool: AgentRun, more: AgentRun) -> AgentRun | None:
    """Runs that share an incident stay apart, since they are there to be compared."""
    ours, theirs = pool.run, more.run
    if not (ours and theirs) or ours.incidents.keys() & theirs.incidents.keys():
        return None
    if (ours.settings, ours.repeats, ours.packed_set) != (theirs.settings, theirs.repeats, theirs.packed_set):
        return None
    both = {"incidents": ours.incidents | theirs.incidents, "plans": ours.plans | theirs.plans}
    return replace(
        pool,
        run=ours.model_copy(update=both),
        trials=pool.trials | more.trials,
        failures=pool.failures | more.failures,
        overviews=pool.overviews | more.overviews,
        more_folders=(*pool.more_folders, more.folder),
    )


def _nothing_scored(run: Path) -> BadInput:
    if any(map(stored_answers, run_folders(run))):
        return BadInput(
            f"{run} holds answers that have no score yet. Whoever has their truths scores them with "
            f"`kubedrill rescore {run} --truths DIR`."
        )
    return BadInput(f"{run} holds no trials. Name a folder that `run` or `eval` wrote to.")


def read_run(folder: Path) -> list[AgentRun]:
    run, trials = load_run(folder), stored_trials(folder)
    last = {_slot(failure): (path, failure) for path, failure in stored_unscored(folder).items()}
    failures = dict(last[slot] for slot in sorted(last.keys() - set(map(_slot, trials.values()))))
    # An agent that never came to a score, as when its model was misspelt, may have made way for another.
    agents = {trial.agent for trial in trials.values()}
    agents |= {f.agent for f in failures.values() if not run or f.agent == run.settings.agent}
    if not agents or (not trials and stored_answers(folder)):
        return []
    overviews = stored_overviews(folder)
    for incident in {trial.incident for trial in trials.values()} - overviews.keys():
        # Fetched runs and those of version 1 have no overviews, but may lie beside their incidents.
        if (beside := IncidentFolder(folder / "incidents" / incident)).record.exists():
            overviews[incident] = overview_of(certified(beside))
    return [
        AgentRun(
            name=_short((run and run.settings.agent == agent and run.settings.name) or agent),
            agent=agent,
            folder=folder,
            run=run if run and run.settings.agent == agent else None,
            trials=_of(agent, trials),
            failures=_of(agent, failures),
            overviews=overviews,
        )
        for agent in sorted(agents)
    ]


def tell_apart(agent_runs: list[AgentRun], marks: Iterable[object]) -> None:
    counts = Counter(agent_run.name for agent_run in agent_runs)
    for agent_run, mark in zip(agent_runs, marks, strict=True):
        if counts[agent_run.name] > 1:
            agent_run.name += f" ({mark})"


def _slot(attempt: Attempted) -> tuple[str, int, str, int, str]:
    return attempt.scenario, attempt.seed or 0, attempt.incident, attempt.repeat, attempt.agent


def _of[A: Attempted](agent: str, attempts: dict[Path, A]) -> dict[Path, A]:
    own = [(path, attempt) for path, attempt in attempts.items() if attempt.agent == agent]
    return dict(sorted(own, key=lambda pair: _slot(pair[1])))


def _short(agent: str) -> str:
    line = " ".join(agent.split())
    return line if len(line) <= LONGEST_NAME else f"{line[: LONGEST_NAME - 3]}..."
