"""What a run's trials add up to."""

from collections import defaultdict
from statistics import fmean

from kubedrill.formats.trial import AgentSummary, Results, Trial


def summarise(trials: list[Trial]) -> Results:
    """Every incident weighs the same in an agent's mean, however often it was repeated."""
    trials = sorted(
        trials, key=lambda trial: (trial.agent, trial.scenario, trial.seed, trial.incident, trial.repeat)
    )
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        scores[trial.agent][trial.incident].append(trial.result.score)
    agents = [
        AgentSummary(
            agent=agent,
            incidents=len(by_incident),
            trials=sum(map(len, by_incident.values())),
            mean_score=fmean(map(fmean, by_incident.values())),
        )
        for agent, by_incident in scores.items()
    ]
    return Results(agents=agents, trials=trials)
