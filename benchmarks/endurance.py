"""Many normal incidents in a row on one embedded cluster: `python -m benchmarks.endurance OUT [COUNT]`.

It plays the catalogue on seed 1, then on seed 2, and so on. The last twenty are of the first twenty's
scenarios, so that their times can be compared. After the fiftieth, the cluster is left to empty, so that its
memory can be compared with that at the end.
"""

import gc
import re
import statistics
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count, islice, pairwise
from pathlib import Path

import psutil

from benchmarks.batches import play_all
from benchmarks.meters import busy_seconds, peak_memory
from kubedrill.cluster import monitoring
from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.pacing import default_jobs
from kubedrill.cluster.waiting import ticks
from kubedrill.formats.entity import KINDS, Entity
from kubedrill.formats.plan import Recipe
from kubedrill.formats.progress import Reporter
from kubedrill.formats.scenario import catalogue
from kubedrill.operator.batch import Update
from kubedrill.planning.draws import Draw, draw
from kubedrill.planning.scope import runs_alone
from kubedrill.workflows.connection import connected

ENDS, WARMED = 20, 50


def draws_of(size: int) -> list[Draw]:
    body = list(islice(((one, seed) for seed in count(1) for one in catalogue()), size - ENDS))
    # Those of an unfinished round go last, so that the round is whole if the count allows.
    rounds, spare = divmod(size - ENDS, len(catalogue()))
    body[len(body) - spare :] = [(one, rounds + 1) for one in catalogue()[::-1][:spare]]
    last = [(one, rounds + 1 + (spare + ENDS > len(catalogue()))) for one in catalogue()[:ENDS]]
    return [draw(one, seed, Recipe(difficulty="normal")) for one, seed in (*body, *last)]


def objects(kube: Kube) -> Counter[str]:
    """By name. The DNS's pods count under one name, since each platform incident replaces them."""
    found = (Entity.of(item) for kind in KINDS if kind != "Event" for item in kube.items(kind))
    return Counter(re.sub(r"(?<=/Pod/coredns)-.*", "", str(one)) for one in found)


def footprint() -> str:
    gc.collect()
    memory, mounts = Counter[str](), {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, OSError):
            memory[process.name()] += process.memory_full_info().pss >> 20
            folder = Path(f"/proc/{process.pid}")
            mounts[(folder / "ns/mnt").readlink()] = (folder / "mounts").read_text().count("\n")
    largest = ", ".join(f"{name} {size}" for name, size in memory.most_common(4))
    return (
        f"kubedrill {psutil.Process().memory_info().rss >> 20} MB; cluster {memory.total()} MB ({largest}); "
        f"{Path('/proc/self/mounts').read_text().count('\n')} mounts on the host, "
        f"{sum(mounts.values())} in the cluster"
    )


def main(out: Path, size: int) -> None:
    draws, news = draws_of(size), defaultdict[str, list[tuple[float, Update]]](list)
    ended = count(1)

    def report(update: Update) -> None:
        news[update.draw.id].append((time.monotonic(), update))
        if update.phase in ("Certified", "Refused", "Failed") or "played again" in update.message:
            label = f"{time.strftime('%X')} {update.draw.scenario}, seed {update.draw.seed}"
            print(f"{label}: {update.phase}, {update.message}")
            if update.phase != "Deploying" and (number := next(ended)) % ENDS == 0:
                print(f"After {number}: kubedrill {psutil.Process().memory_info().rss >> 20} MB")
                print(f"{peak():.1f} GB at the peak so far")

    with peak_memory() as peak, connected(Embedded(), Reporter(print)) as kube:
        monitoring.await_ready(kube)
        time.sleep(10)  # The probes' pods are on their way out.
        print(f"Before: {footprint()}")
        before, began, busy = objects(kube), time.monotonic(), busy_seconds()
        for start, end in pairwise(sorted({0, min(WARMED, size), size})):
            for update in play_all(kube, draws[start:end], out, default_jobs("embedded")):
                report(update)
            for _ in ticks(120, 5):
                if not (left := objects(kube) - before):
                    break
            print(f"After {end}: {footprint()}\nObjects left: {dict(left)}")
        hours = (time.monotonic() - began) / 3600
        print(f"{(busy_seconds() - busy) / size:.0f} core-seconds each; {peak():.1f} GB at the peak")

    stories = [news[one.id] for one in draws]
    certified = [story for story in stories if story[-1][1].phase == "Certified"]
    at_once = [story for story in certified if not any("played again" in u.message for _, u in story)]
    seconds = [story[-1][0] - story[0][0] for story in stories]
    first, last = (
        statistics.mean(seconds[index] for index in end if not runs_alone(draws[index].plan))
        for end in (range(ENDS), range(-ENDS, 0))
    )
    print(f"{len(certified)} of {size} certified, {len(at_once)} at the first attempt")
    print(f"{len(certified) / hours:.0f} an hour; median {statistics.median(seconds):.1f} s each")
    print(f"First {ENDS}: {first:.1f} s each; last {ENDS}: {last:.1f} s each, but for those that run alone")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 300)
