"""Whether a run is measurably worse than its baseline: in its score, or in a drill's repairs or harm."""

from statistics import fmean
from typing import Literal

from kubedrill.formats.results import Difference, Gate, Measure, Regression
from kubedrill.scoring.agent_runs import AgentRun
from kubedrill.scoring.statistics import Scores, difference

MOST_UNSCORED = 0.05
_TITLES: dict[Measure, str] = {"repair": "the share repaired", "harm": "the harm score", "score": "the score"}
# No two drills hurt just as many customers, so a smaller drop is not worth listing or doubting.
_NOTICEABLE: dict[Measure, float] = {"repair": 1e-9, "harm": 0.02, "score": 1e-9}


def gate(agent_run: AgentRun, baseline: AgentRun) -> Gate:
    pairs = {measure: (agent_run.measured(measure), baseline.measured(measure)) for measure in _TITLES}
    gaps = {measure: difference(*pair) for measure, pair in pairs.items()}
    verdict, reason = _decide(agent_run, baseline, {measure: gap for measure, gap in gaps.items() if gap})
    regressed = [one for measure, pair in pairs.items() for one in _regressions(measure, *pair)]
    return Gate(
        agent=agent_run.name,
        baseline=baseline.name,
        verdict=verdict,
        reason=reason,
        difference=gaps["score"],
        repair=gaps["repair"],
        harm=gaps["harm"],
        regressed=sorted(regressed, key=lambda change: change.after - change.before),
    )


def _regressions(measure: Measure, now: Scores, before: Scores) -> list[Regression]:
    changes = [
        Regression(
            scenario=key[0], incident=key[1], before=fmean(before[key]), after=fmean(repeats), measure=measure
        )
        for key, repeats in now.items()
        if key in before
    ]
    return [change for change in changes if change.after < change.before - _NOTICEABLE[measure]]


def _decide(
    agent_run: AgentRun, baseline: AgentRun, gaps: dict[Measure, Difference]
) -> tuple[Literal["passed", "failed", "undecided"], str]:
    for side in (agent_run, baseline):
        planned = side.unscored + len(side.trials)
        if side.unscored > MOST_UNSCORED * planned:
            return "undecided", f"{side.unscored} of the {planned} trials of {side.name} are unscored"
    if not gaps:
        return "undecided", "the runs share no incident"
    if dropped := [_TITLES[measure] for measure, gap in gaps.items() if gap.sign < 0]:
        return "failed", f"{' and '.join(dropped)} dropped significantly"
    if doubtful := [
        _TITLES[measure]
        for measure, gap in gaps.items()
        if gap.mean < -_NOTICEABLE[measure] and not gap.detectable
    ]:
        dropping = " and ".join(doubtful)
        return "undecided", f"{dropping} dropped, but the runs share too little to tell a drop from chance"
    return "passed", "there is no significant drop"
