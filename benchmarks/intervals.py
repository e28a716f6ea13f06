"""How often the 95% intervals hold the truth, on simulated runs whose truth is known."""

import random

from kubedrill.formats.results import Estimate
from kubedrill.scoring.statistics import difference, estimate


def coverage(sizes: list[int], mean: float, runs: int, repeats: int = 3) -> tuple[float, float]:
    """How often the intervals hold the true mean, and the true gap to an agent that is a fifth worse.

    `sizes` has each scenario's number of incidents. Scenarios differ widely, and incidents within them.
    """
    draw, means, gaps = random.Random(1), 0, 0
    for _ in range(runs):
        scores, worse = {}, {}
        for scenario, size in enumerate(sizes):
            ease, kept = draw.betavariate(2 * mean, 2 * (1 - mean)), draw.uniform(0.6, 1)
            for incident in range(size):
                chance = draw.betavariate(6 * ease + 1e-9, 6 * (1 - ease) + 1e-9)
                key = str(scenario), str(incident)
                scores[key] = [float(draw.random() < chance) for _ in range(repeats)]
                worse[key] = [float(draw.random() < chance * kept) for _ in range(repeats)]
        means += _holds(estimate(scores), mean)
        gaps += _holds(difference(scores, worse), mean / 5)
    return means / runs, gaps / runs


def _holds(found: Estimate | None, truth: float) -> bool:
    return bool(found and found.interval and found.interval[0] <= truth <= found.interval[1])


if __name__ == "__main__":
    for name, sizes in {
        "3 x 1": [1] * 3,
        "3 x 10": [10] * 3,
        "10 x 3": [3] * 10,
        "10 x 1 to 12": [1, 1, 2, 4, 12] * 2,
        "50 x 2": [2] * 50,
    }.items():
        rates = (coverage(sizes, mean, 2000) for mean in (0.2, 0.5, 0.85))
        print(f"{name:14}", *(f"{score:.1%} / {gap:.1%}" for score, gap in rates), sep="   ")
