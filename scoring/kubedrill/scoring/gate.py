"""Whether a run is measurably worse than its baseline."""

from statistics import fmean
from typing import Literal

from kubedrill.formats.results import Difference, Gate, Regression
from kubedrill.scoring.agent_runs import AgentRun
from kubedrill.scoring.statistics import difference

MOST_UNSCORED = 0.05


def gate(agent_run: AgentRun, baseline: AgentRun) -> Gate:
    gap = difference(agent_run.scores, baseline.scores)
    verdict, reason = _decide(agent_run, baseline, gap)
    changes = [
        Regression(scenario=key[0], incident=key[1], before=fmean(baseline.scores[key]), after=fmean(repeats))
        for key, repeats in agent_run.scores.items()
        if key in baseline.scores
    ]
    regressed = [change for change in changes if change.after < change.before - 1e-9]
    return Gate(
        agent=agent_run.name,
        baseline=baseline.name,
        verdict=verdict,
        reason=reason,
        difference=gap,
        regressed=sorted(regressed, key=lambda change: change.after - change.before),
    )


def _decide(
    agent_run: AgentRun, baseline: AgentRun, gap: Difference | None
) -> tuple[Literal["passed", "failed", "undecided"], str]:
    for side in (agent_run, baseline):
        planned = side.unscored + len(side.trials)
        if side.unscored > MOST_UNSCORED * planned:
            return "undecided", f"{side.unscored} of the {planned} trials of {side.name} are unscored"
    if not gap:
        return "undecided", "the runs share no incident"
    if gap.sign < 0:
        return "failed", "the score dropped significantly"
    if gap.mean < -1e-9 and not gap.detectable:
        return "undecided", "the score dropped, but the runs share too little to tell a drop from chance"
    return "passed", "there is no significant drop"
