"""Chooses the scenarios and seeds of a set."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice

from kubedrill.formats.catalogue import AnyScenario


def balanced(scenarios: Sequence[AnyScenario], seed: int, size: int) -> list[tuple[AnyScenario, int]]:
    """Families take turns, and so do the scenarios of each, with a seed one higher each time round."""
    rng = random.Random(seed)
    families = defaultdict(list)
    for scenario in scenarios:
        families[scenario.family.lower()].append(scenario)

    def rounds(members: list[AnyScenario]) -> Iterator[tuple[AnyScenario, int]]:
        return ((scenario, later) for later in count(seed) for scenario in members)

    turns = [rounds(rng.sample(members, len(members))) for members in families.values()]
    return [next(turn) for turn in islice(cycle(turns), size)]
