"""Deals the changes out into bursts, so that neither its time nor its place sets a root apart."""

import random

from kubedrill.formats.plan import Burst, Recipe, Role, Root, Stage

# The window opens with so many seconds of showing that the shop has settled.
OPENING = 3
# Admission takes a moment to hear of a change, and no alert fires sooner than this after one.
_EXPOSURE = (1.5, 2.2)
# How many changes each burst gets, in proportion.
_SHARES: list[tuple[Stage, int]] = [
    ("earlier", 3),
    ("healthy", 2),
    ("healthy", 2),
    ("fault", 4),
    ("exposure", 2),
    ("alerted", 3),
]


def draw_schedule(
    rng: random.Random, recipe: Recipe, roots: list[Root], *, triggers: int, rollouts: int, decoys: int
) -> list[Burst]:
    """Of the decoys, the first `rollouts` start pods. One of those goes where a trigger would."""
    dealt: list[list[tuple[Role, int]]] = [[] for _ in _SHARES]
    earlier, healthy, _, fault, exposure, _ = dealt
    for index, root in enumerate(roots):
        (earlier if root.latent else fault).append(("fault", index))
    for index in range(rollouts):
        (healthy if index or triggers else exposure).append(("decoy", index))
    for index in rng.sample(range(rollouts, decoys), decoys - rollouts):
        emptiest = min(range(len(dealt)), key=lambda n: (len(dealt[n]) + 0.5) / _SHARES[n][1])
        dealt[emptiest].append(("decoy", index))
    for burst in dealt:
        rng.shuffle(burst)
    # Triggers keep their order.
    for index, place in enumerate(sorted(rng.sample(range(len(exposure) + triggers), triggers))):
        exposure.insert(place, ("trigger", index))

    half = recipe.window / 2 - OPENING
    times = [
        0,
        rng.uniform(0, half / 3),
        rng.uniform(half / 2, half),
        0,
        rng.uniform(*_EXPOSURE),
        rng.random(),
    ]
    bursts = [
        Burst(stage=stage, at=round(at, 1), changes=changes)
        for (stage, _), at, changes in zip(_SHARES, times, dealt, strict=True)
        if changes
    ]
    return [*bursts, Burst(stage="healthy", at=round(half + rng.uniform(0, 2), 1), changes=[])]
