"""Plays incidents as `generate` does, and gives each change of phase."""

from collections.abc import Iterator
from pathlib import Path

from kubedrill.cluster.kube import Kube
from kubedrill.operator.batch import Update, open_batch
from kubedrill.operator.config import OperatorConfig
from kubedrill.planning.draws import Draw


def play_all(kube: Kube, draws: list[Draw], out: Path, jobs: int) -> Iterator[Update]:
    with open_batch(kube, OperatorConfig(out, jobs)) as batch:
        for draw in draws:
            batch.add("Incident", draw, draw.spec)
        yield from batch.updates()
