"""Plays many drills on one cluster, a few at once."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from queue import Queue

from kubedrill.agent.attempt import Hopeless
from kubedrill.cluster import site
from kubedrill.cluster.kube import Kube
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.operator import monitoring
from kubedrill.operator.drill import access
from kubedrill.operator.drill.holding import Starved, Venue
from kubedrill.operator.planning.draws import Draw
from kubedrill.operator.planning.scope import runs_alone

_PLAYS = 3


@dataclass(frozen=True)
class Turn[T]:
    """One play. Those of one draw share a namespace, and so follow one another."""

    play: Callable[[Venue], T]
    again_if_starved: bool


def open_venue(kube: Kube, progress: Callable[[str], None]) -> Venue:
    known = site.load(kube)
    assert known
    if lack := known.lacks(["network-policy"]):
        raise BadInput(f"this cluster cannot hold a drill: {lack}")
    access.shield(kube)
    monitoring.await_ready(kube)
    return Venue(kube, known, threading.Event(), progress)


def play_all[T](
    work: Sequence[tuple[Draw, Sequence[Turn[T]]]], venue: Venue, jobs: int, label: Callable[[Draw], str]
) -> Generator[tuple[Draw, T | KubedrillError]]:
    """Each turn's outcome, as it comes. After a failure that every other would share, none is begun."""
    outcomes: Queue[tuple[Draw, T | Exception]] = Queue()
    hopeless: list[Hopeless] = []

    def play(draw: Draw, turns: Sequence[Turn[T]]) -> None:
        own = replace(venue, progress=lambda message: venue.progress(f"{label(draw)}: {message}"))
        for turn in turns:
            try:
                if lack := venue.site.lacks(draw.plan.needs):
                    raise KubedrillError(lack)
                outcomes.put((draw, hopeless[0] if hopeless else _fairly(turn, own)))
            except Exception as error:
                hopeless.extend([error] if isinstance(error, Hopeless) else [])
                outcomes.put((draw, error))

    with ThreadPoolExecutor(1 if any(runs_alone(draw.plan) for draw, _ in work) else jobs) as pool:
        try:
            for draw, turns in work:
                pool.submit(play, draw, turns)
            for _ in range(sum(len(turns) for _, turns in work)):
                draw, outcome = outcomes.get()
                if isinstance(outcome, Exception) and not isinstance(outcome, KubedrillError):
                    raise outcome
                yield draw, outcome
        finally:
            venue.stop.set()
            pool.shutdown(cancel_futures=True)


def _fairly[T](turn: Turn[T], venue: Venue) -> T:
    for _ in range(_PLAYS - 1 if turn.again_if_starved else 0):
        try:
            return turn.play(venue)
        except Starved as error:
            venue.progress(f"starved of CPU, and played again: {error}")
    return turn.play(venue)
