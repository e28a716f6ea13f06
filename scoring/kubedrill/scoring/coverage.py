"""Which suite or packed set a run is of, and how much of that it has scored."""

from collections.abc import Iterator

from kubedrill.formats.results import Coverage
from kubedrill.formats.run import Run
from kubedrill.formats.suite import Suite, suites
from kubedrill.scoring.agent_runs import AgentRun


def of_suite(agent_run: AgentRun) -> Coverage | None:
    suite = agent_run.run and _suite_of(agent_run.run)
    return _coverage(agent_run, suite.name, len(suite.plans)) if suite else None


def of_packed_set(agent_run: AgentRun) -> Coverage | None:
    packed = agent_run.run and agent_run.run.packed_set
    return _coverage(agent_run, packed.name, packed.incidents) if packed else None


def warnings(agent_run: AgentRun) -> Iterator[str]:
    for noun, part in (("suite", of_suite(agent_run)), ("set", of_packed_set(agent_run))):
        if part and part.partial:
            yield (
                f"{agent_run.name} is a partial run of the {noun} {part.name}, "
                "so its score is not comparable with that of a whole one."
            )
    if (run := agent_run.run) and not _suite_of(run):
        held = [one for one in suites().values() if one.name == run.suite or one.digests <= _plans(run)]
        if held:
            name = max(held, key=lambda suite: len(suite.plans)).name
            yield f"{agent_run.name} has incidents beyond the suite {name}, so its score is not the suite's."


def _suite_of(run: Run) -> Suite | None:
    """Every incident must be of another of its plans. One suite may lie within another."""
    plans = _plans(run)
    if not plans or len(plans) != len(run.incidents):
        return None
    fitting = (suite for suite in suites().values() if plans <= suite.digests)
    return min(fitting, key=lambda suite: (suite.name != run.suite, len(suite.plans)), default=None)


def _plans(run: Run) -> set[str]:
    return set(run.plans.values())


def _coverage(agent_run: AgentRun, name: str, incidents: int) -> Coverage:
    scored = len(agent_run.scores)
    return Coverage(
        name=name, incidents=incidents, scored=scored, partial=scored < incidents or agent_run.unscored > 0
    )
