"""Deals the changes out into bursts, so that neither its time nor its place sets a root apart."""

import random

from kubedrill.formats.plan import Burst, ChangeRole, Recipe, Root, Stage
from kubedrill.planning.decoys import Decoys

type Place = tuple[ChangeRole, int]

# The window opens with so many seconds of showing that the shop has settled. The first users may come
# before a Service is routed, and it takes as long for their requests to time out and for an alert to pass.
OPENING = 9
# Admission takes a moment to hear of a change, and no alert fires sooner than this after one.
_EXPOSURE = (1.5, 2.2)
_RIVALS = {"normal": 1, "hard": 2}
# How many changes each burst gets, in proportion.
_SHARES: list[tuple[Stage, int]] = [
    ("earlier", 3),
    ("healthy", 2),
    ("healthy", 2),
    ("fault", 5),
    ("exposure", 2),
    ("alerted", 3),
]


def draw_schedule(
    rng: random.Random, recipe: Recipe, roots: list[Root], triggers: int, decoys: Decoys
) -> list[Burst]:
    """A group's look-alikes come together. A root's come with the fault, and so do those of some rivals."""
    dealt: list[list[Place]] = [[] for _ in _SHARES]
    earlier, healthy, _, fault, exposure, _ = dealt
    places: dict[int, Place] = {id(decoy): ("decoy", index) for index, decoy in enumerate(decoys.all())}
    for index, root in enumerate(roots):
        (earlier if root.latent else fault).append(("fault", index))
    for index, rollout in enumerate(decoys.rollouts):  # One goes where a trigger would.
        (healthy if index or triggers else exposure).append(places[id(rollout)])

    alike = [[places[id(decoy)] for decoy in group if decoy.lookalike] for group in decoys.groups]
    own, foreign = alike[: len(roots)], [hand for hand in alike[len(roots) :] if hand]
    rng.shuffle(foreign)
    rivals = _RIVALS.get(recipe.difficulty, 0)
    fault += [place for hand in (*own, *foreign[:rivals]) for place in hand]
    single = [[places[id(decoy)]] for group in decoys.groups for decoy in group if not decoy.lookalike]
    for hand in (*foreign[rivals:], *rng.sample(single, len(single))):
        emptiest = min(range(len(dealt)), key=lambda n: (len(dealt[n]) + rng.random()) / _SHARES[n][1])
        dealt[emptiest] += hand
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
