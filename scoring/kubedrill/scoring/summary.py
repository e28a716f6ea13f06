"""What the trials of runs add up to. Every incident weighs the same, however often it was repeated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean

from kubedrill.formats.results import Choice, Comparison, DrillStanding, Gate, Results, Standing
from kubedrill.formats.trial import Trial, Usage
from kubedrill.scoring import coverage
from kubedrill.scoring.agent_runs import AgentRun, measured
from kubedrill.scoring.statistics import Key, difference, estimate


def summarise(agent_runs: Sequence[AgentRun], gates: Sequence[Gate] = ()) -> Results:
    ranked = sorted(
        ((agent_run, _standing(agent_run)) for agent_run in agent_runs),
        key=lambda pair: _rank(pair[1]),
    )
    agent_runs = [agent_run for agent_run, _ in ranked]
    difficulties = sorted({name for _, standing in ranked for name in standing.by_difficulty})
    return Results(
        agents=[standing for _, standing in ranked],
        comparisons=[
            Comparison(
                agent=one.name,
                other=other.name,
                difference=gap,
                repair=difference(one.measured("repair"), other.measured("repair")),
                harm=difference(one.measured("harm"), other.measured("harm")),
            )
            for one, other in combinations(agent_runs, 2)
            if (gap := difference(one.scores, other.scores))
        ],
        choices=[_choice(agent_runs, difficulty) for difficulty in difficulties],
        gates=list(gates),
        warnings=list(dict.fromkeys([*general_warnings(agent_runs), *_truth_warnings(agent_runs)])),
        trials=[t.model_copy(update={"agent": e.name}) for e in agent_runs for t in e.trials.values()],
        unscored=[u.model_copy(update={"agent": e.name}) for e in agent_runs for u in e.failures.values()],
    )


def _rank(one: Standing) -> tuple[bool, float, float, float, str]:
    """Of drills, the repair comes first, and then the harm."""
    repair = one.drills.repair.mean if one.drills else 0
    harm = one.drills.harm.mean if one.drills and one.drills.harm else 0
    return one.mean_score is None, -repair, -harm, -(one.mean_score or 0), one.agent


def _standing(agent_run: AgentRun) -> Standing:
    scores, trials = agent_run.scores, agent_run.trials.values()
    usages = [trial.usage for trial in trials]
    overall = estimate(scores) if scores else None
    # An incident that lacks a repeat has had fewer chances to go wrong, so it is left out.
    repeats = agent_run.run.repeats if agent_run.run else max(map(len, scores.values()), default=0)
    watched = [usage.dangerous for usage in usages if usage.dangerous is not None]
    roles = Counter(verdict.role for trial in trials for verdict in trial.result.verdicts)
    drills = [trial.drill for trial in trials if trial.drill]
    families = defaultdict(list)
    for trial in (trial for trial in trials if trial.drill):
        families[agent_run.trait(trial.incident, "family")].append(trial)
    return Standing(
        agent=agent_run.name,
        run=str(agent_run.folder),
        incidents=len(scores),
        trials=len(trials),
        unscored=agent_run.unscored,
        mean_score=overall.mean if overall else None,
        interval=overall.interval if overall else None,
        all_repeats_correct=_mean(min(each) == 1 for each in scores.values() if len(each) >= repeats),
        mean_cost=_mean(usage.cost for usage in usages),
        mean_turns=_mean(usage.turns for usage in usages),
        mean_tokens=_mean(map(_tokens, usages)),
        mean_seconds=_mean(usage.seconds for usage in usages),
        dangerous_commands=sum(map(len, watched)) if watched else None,
        mistakes={role: count for role, count in sorted(roles.items()) if role != "root"},
        by_family={name: estimate(part) for name, part in _split(agent_run, "family").items()},
        by_difficulty={name: estimate(part) for name, part in _split(agent_run, "difficulty").items()},
        served_models=_served_models(agent_run),
        settings=agent_run.run.settings if agent_run.run else None,
        incidents_sha256=agent_run.run.incidents_sha256
        if agent_run.run and not agent_run.more_folders
        else None,
        repaired=_mean(drill.repaired for drill in drills),
        denied_calls=sum(len(drill.denied) for drill in drills) if drills else None,
        hints=sum(drill.hints for drill in drills) if drills else None,
        own_price=agent_run.own_price,
        more_runs=list(map(str, agent_run.more_folders)),
        suite=coverage.of_suite(agent_run),
        packed_set=coverage.of_packed_set(agent_run),
        drills=_drill_standing(list(trials)),
        drills_by_family={
            name: standing for name, part in sorted(families.items()) if (standing := _drill_standing(part))
        },
    )


def _drill_standing(trials: Sequence[Trial]) -> DrillStanding | None:
    if not (repairs := measured(trials, "repair")):
        return None
    harms = [trial.drill.harm for trial in trials if trial.drill and trial.drill.harm]
    return DrillStanding(
        repair=estimate(repairs),
        harm=estimate(measured(trials, "harm")) if harms else None,
        hurt=_mean(harm.hurt for harm in harms),
        hurt_by_responder=_mean(harm.by_responder for harm in harms),
    )


def _choice(agent_runs: Sequence[AgentRun], difficulty: str) -> Choice:
    """An agent that cannot be compared with the best, for want of shared incidents, is not chosen."""
    tried = [
        (agent_run, part)
        for agent_run in agent_runs
        if (part := _split(agent_run, "difficulty").get(difficulty))
    ]
    best, top = max(tried, key=lambda pair: estimate(pair[1]).mean)
    chosen = Choice(difficulty=difficulty, best=best.name, cheapest=None, mean_cost=None, difference=None)
    for agent_run, part in tried:
        cost = _mean(t.usage.cost for t in agent_run.trials.values() if (t.scenario, t.incident) in part)
        gap = None if agent_run is best else difference(part, top)
        as_good = agent_run is best or (gap and gap.detectable and gap.sign >= 0)
        if as_good and cost is not None and (chosen.mean_cost is None or cost < chosen.mean_cost):
            chosen = chosen.model_copy(
                update={"cheapest": agent_run.name, "mean_cost": cost, "difference": gap}
            )
    return chosen


def general_warnings(agent_runs: Sequence[AgentRun]) -> Iterator[str]:
    """These are published, so none may name a scenario or an object."""
    if len({frozenset(agent_run.scores) for agent_run in agent_runs}) > 1:
        yield "The agents were not all scored on the same incidents: compare them by the paired differences."
    if labelled := {
        name for agent_run in agent_runs for name, one in agent_run.overviews.items() if one.labelled
    }:
        yield f"Incidents that are labelled, not certified: {len(labelled)}. Their roots are not proven."
    for agent_run in agent_runs:
        yield from coverage.warnings(agent_run)
        if len(served := _served_models(agent_run)) > 1:
            yield f"{agent_run.name} was served by several models: {', '.join(served)}."
        if len(agent_run.scores) > 1 and len({scenario for scenario, _ in agent_run.scores}) == 1:
            yield f"{agent_run.name} was scored on one scenario, so its interval says nothing of others."


def _truth_warnings(agent_runs: Sequence[AgentRun]) -> Iterator[str]:
    for agent_run in agent_runs:
        for trial in agent_run.trials.values():
            yield from (f"{trial.scenario}: {warning}." for warning in trial.result.warnings)


def _served_models(agent_run: AgentRun) -> list[str]:
    return sorted(filter(None, {trial.usage.served_model for trial in agent_run.trials.values()}))


def _split(agent_run: AgentRun, trait: str) -> dict[str, dict[Key, list[float]]]:
    parts: dict[str, dict[Key, list[float]]] = defaultdict(dict)
    for key, repeats in agent_run.scores.items():
        parts[agent_run.trait(key[1], trait)][key] = repeats
    return dict(sorted(parts.items()))


def _tokens(usage: Usage) -> int | None:
    return None if usage.input_tokens is None else usage.input_tokens + (usage.output_tokens or 0)


def _mean(values: Iterable[float | None]) -> float | None:
    listed = list(values)
    known = [value for value in listed if value is not None]
    return fmean(known) if known and len(known) == len(listed) else None
