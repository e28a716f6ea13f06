"""What incidents cost on this machine: `python -m benchmarks.cost [PART...]`, or `make bench` for all parts.

The parts are `alone`, `together` and `baseline`. Their method is in docs/performance.md.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.batches import play_all
from benchmarks.meters import busy_seconds, peak_memory
from kubedrill.cluster import clients, providers
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.provider import Cluster
from kubedrill.formats.plan import Plan, Recipe
from kubedrill.formats.scenario import catalogue
from kubedrill.planning.draws import Draw, draw
from kubedrill.planning.scope import runs_alone

KUBEDRILL = Path(sys.executable).with_name("kubedrill")
WITH_DOCKER = Path(__file__).parents[1] / "scripts/with-docker"
EVERY = int(os.environ.get("EVERY", "8"))  # One scenario in so many is played alone.
NORMAL = Recipe(difficulty="normal")


def timed(*command: object, stdin: str = "", may_fail: bool = False) -> float:
    began = time.monotonic()
    done = subprocess.run(list(map(str, command)), input=stdin, text=True, capture_output=True)
    if done.returncode:
        print(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        if not may_fail:
            sys.exit(1)
    return time.monotonic() - began


def row(what: str, figure: str) -> None:
    print(f"{what:36} {figure}", flush=True)


@contextmanager
def embedded(out: Path) -> Iterator[Cluster]:
    """After one incident, for which its nodes pull the images."""
    try:
        row("cluster up", f"{timed(KUBEDRILL, 'cluster', 'up', '--cluster', 'embedded'):.1f} s")
        timed(KUBEDRILL, "generate", "broken-rollout", "--seed", 0, "--out", out / "first")
        await_teardown((cluster := providers.kept()).connect())
        yield cluster
    finally:
        timed(KUBEDRILL, "cluster", "down")


def await_teardown(kube: Kube) -> None:
    while any(item["status"]["phase"] == "Terminating" for item in kube.items("Namespace")):
        time.sleep(0.5)


def phases(kube: Kube, one: Draw, out: Path) -> dict[str, tuple[float, float]]:
    """Seconds and core-seconds of each."""
    marks = [("Pending", time.monotonic(), busy_seconds())]
    for update in play_all(kube, [one], out, 1):
        if update.phase != marks[-1][0]:
            marks.append((update.phase, time.monotonic(), busy_seconds()))
        if update.is_final and update.phase != "Certified":
            sys.exit(f"{one.scenario}: {update.message}")
    await_teardown(kube)
    marks.append(("", time.monotonic(), busy_seconds()))
    return {name: (end - start, after - before) for (name, start, before), (_, end, after) in pairwise(marks)}


def floor(cluster: Cluster, plan: Plan) -> float:
    kubectl = (clients.kubectl(), "--kubeconfig", cluster.kubeconfig, "--namespace", plan.namespace)
    shop = {entry.entity: entry.after for entry in plan.baseline if entry.after}
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(shop.values())})
    seconds = timed(*kubectl, "apply", "-f", "-", stdin=listed)
    seconds += timed(*kubectl, "wait", "deployments", "--all", "--for=condition=Available", "--timeout=3m")
    timed(*kubectl, "delete", "-f", "-", stdin=listed)
    return seconds + plan.recipe.window


def alone(out: Path) -> None:
    spent, totals, floors = defaultdict[str, list[tuple[float, float]]](list), [], []
    with embedded(out) as cluster:
        kube, before = cluster.connect(), busy_seconds()
        time.sleep(10)
        row("the cluster at rest", f"{(busy_seconds() - before) / 10:.2f} cores")
        for scenario in catalogue()[::EVERY]:
            one = draw(scenario, 1, NORMAL)
            played = phases(kube, one, out)
            for name, figures in played.items():
                spent["teardown, in the background" if name == "Certified" else name].append(figures)
            totals.append(sum(seconds for name, (seconds, _) in played.items() if name != "Certified"))
            floors.append(floor(cluster, one.plan))
            row(one.scenario, f"{totals[-1]:.1f} s; floor {floors[-1]:.1f} s")
    for name, all_figures in spent.items():
        seconds, cpu = map(statistics.median, zip(*all_figures, strict=True))
        row(f"  {name}", f"{seconds:.1f} s, {cpu:.1f} core-seconds")
    median, least = statistics.median(totals), statistics.median(floors)
    row(f"one incident, median of {len(totals)}", f"{median:.1f} s, {median / least:.2f} times {least:.1f} s")
    commands(next(out.glob("incidents/*")))


def commands(incident: Path) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed kubedrill is compiled once.
    answer = incident.parent.with_name("answer.json")
    answer.write_text('{"root_cause_entities": ["shop/Deployment/cart"]}')
    for arguments in (["--help"], ["score", incident / "ground_truth.yaml", answer]):
        seconds = statistics.median(timed(KUBEDRILL, *arguments) for _ in range(5))
        row(f"kubedrill {arguments[0]}", f"{seconds:.2f} s")


def together(out: Path) -> None:
    apart = [one.name for one in catalogue() if runs_alone(draw(one, 1, NORMAL).plan)]
    row("scenarios that must run alone", ", ".join(apart) or "none")
    with peak_memory() as peak, embedded(out):
        before = busy_seconds()
        seconds = timed(KUBEDRILL, "generate", "--seed", 1, "--out", out, may_fail=True)
        cpu, made = busy_seconds() - before, len(list(out.glob("incidents/*")))
        row(f"generate, {made} of {len(catalogue())} certified", f"{made / seconds * 3600:.0f} an hour")
        row("  for each", f"{cpu / made:.0f} core-seconds")
        row("  memory at the peak", f"{peak():.1f} GB")
    row("  on disk", f"{sum(f.stat().st_size for f in out.glob('incidents/**/*')) / made / 1e6:.1f} MB each")


def baseline(out: Path) -> None:
    """Each command makes a cluster of its own, and removes it."""
    timed(WITH_DOCKER, "true")  # A throwaway engine builds its node image once.
    on_kind = ("sh", "-c", 'exec "$0" "$@" ${KIND_NODE_IMAGE:+--node-image "$KIND_NODE_IMAGE"}')
    command = (WITH_DOCKER, *on_kind, KUBEDRILL, "generate", "--nodes", 1, "--seed", 1, "--out", out)
    playable = [one for one in catalogue()[::EVERY] if "platform" not in one.needs]  # kind refuses those.
    seconds = sum(timed(*command, one.name) for one in playable[:2])
    made = len(list(out.glob("incidents/*")))
    row(f"a kind cluster each, {made} of 2 certified", f"{made / seconds * 3600:.1f} an hour")


def main() -> None:
    if providers.holding():
        sys.exit("Run `kubedrill cluster down` first: a running cluster would spoil the figures.")
    print(f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB")
    timed(KUBEDRILL, "build")
    parts = {part.__name__: part for part in (alone, together, baseline)}
    for part in [parts[name] for name in sys.argv[1:] or parts]:
        with tempfile.TemporaryDirectory() as out:
            part(Path(out))


if __name__ == "__main__":
    main()
