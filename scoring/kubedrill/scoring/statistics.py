"""95% intervals for means over incidents. Incidents of one scenario are alike, so scenarios are the sample.

Repeats are first averaged within each incident. The variance is then a jackknife that leaves out one scenario
at a time, with Student's t for there being few. A bootstrap over so few would be far too narrow.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from math import cos, pi, sin, sqrt, tan
from statistics import fmean

from kubedrill.formats.results import Difference, Estimate

type Key = tuple[str, str]  # A scenario, and an incident of it.
type Scores = Mapping[Key, list[float]]


def estimate(scores: Scores) -> Estimate:
    """Wilson's interval, at the sample size that the variance implies, so that it stays within 0 and 1."""
    means = {key: fmean(repeats) for key, repeats in scores.items()}
    mean, clusters = fmean(means.values()), _clusters(means)
    if len(clusters) < 2:
        return Estimate(mean=mean, interval=None, incidents=len(means))
    variance = _jackknife(clusters)
    # Scores that are all alike show no variance, which proves only that each scenario went that way once.
    size = mean * (1 - mean) / variance if variance > 1e-12 else len(clusters)
    size = min(size, sum(map(len, scores.values())))
    weight = student(0.95, _freedom(clusters)) ** 2 / size
    centre = (mean + weight / 2) / (1 + weight)
    margin = sqrt(weight * mean * (1 - mean) + weight**2 / 4) / (1 + weight)
    return Estimate(
        mean=mean, interval=(max(0, centre - margin), min(1, centre + margin)), incidents=len(means)
    )


def difference(scores: Scores, other: Scores) -> Difference | None:
    """`scores` less `other`, on the incidents that both have."""
    shared = sorted(scores.keys() & other.keys())
    if not shared:
        return None
    gaps = {key: fmean(scores[key]) - fmean(other[key]) for key in shared}
    mean, clusters = fmean(gaps.values()), _clusters(gaps)
    if len(clusters) < 2:
        return Difference(mean=mean, interval=None, incidents=len(shared), detectable=None)
    # Runs that agree throughout are not thereby known exactly: one trial could have gone the other way.
    trials = sum(min(len(scores[key]), len(other[key])) for key in shared)
    error, freedom = max(sqrt(_jackknife(clusters)), 1 / trials), _freedom(clusters)
    margin = student(0.95, freedom) * error
    detectable = margin + student(0.6, freedom) * error  # Found four times in five.
    return Difference(
        mean=mean,
        interval=(max(-1, mean - margin), min(1, mean + margin)),
        incidents=len(shared),
        detectable=detectable if detectable <= 1 else None,
    )


def _clusters(values: Mapping[Key, float]) -> list[list[float]]:
    """With one scenario, its incidents are the sample, and the interval speaks of that scenario alone."""
    by_scenario = defaultdict(list)
    for (scenario, _), value in values.items():
        by_scenario[scenario].append(value)
    return list(by_scenario.values()) if len(by_scenario) > 1 else [[value] for value in values.values()]


def _jackknife(clusters: list[list[float]]) -> float:
    total, count = sum(map(sum, clusters)), sum(map(len, clusters))
    shifts = [(total - sum(cluster)) / (count - len(cluster)) - total / count for cluster in clusters]
    return sum(shift**2 for shift in shifts) * (len(clusters) - 1) / len(clusters)


def _freedom(clusters: list[list[float]]) -> int:
    """Scenarios of unequal size are worth fewer of equal size, by Kish's formula."""
    sizes = list(map(len, clusters))
    return max(1, round(sum(sizes) ** 2 / sum(size**2 for size in sizes)) - 1)


@cache
def student(share: float, freedom: int) -> float:
    """The t within which, to either side, that share of Student's distribution lies."""
    low, high = 0.0, pi / 2
    for _ in range(50):
        # With t = sqrt(freedom) tan(angle), the share is a finite series in the angle's cosine.
        angle, odd = (low + high) / 2, freedom % 2
        term, series = cos(angle) if odd else 1.0, 0.0
        for power in range(odd, freedom - 1, 2):
            series += term
            term *= cos(angle) ** 2 * (power + 1) / (power + 2)
        within = (angle + sin(angle) * series) * 2 / pi if odd else sin(angle) * series
        low, high = (angle, high) if within < share else (low, angle)
    return sqrt(freedom) * tan(low)
