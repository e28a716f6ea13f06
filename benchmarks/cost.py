"""What kubedrill costs on this machine: `make bench`. The method is in docs/performance.md."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from kubedrill.cluster import providers
from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.cluster.embedded.state import State
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.provider import Cluster
from kubedrill.formats import paths

KUBEDRILL = Path(sys.executable).with_name("kubedrill")
DEMO = ("quota-exhaustion", "network-policy-block", "broken-rollout")
UP = ("cluster", "up", "--cluster", "embedded")


def kubedrill(*arguments: str) -> float:
    began = time.monotonic()
    subprocess.run([KUBEDRILL, *arguments], check=True, capture_output=True)
    return time.monotonic() - began


def demo(out: str) -> None:
    """Memory is the summed PSS of the command and all that it started, the cluster's pods included."""
    began, peak = time.monotonic(), 0
    command = psutil.Popen(
        [KUBEDRILL, "run", *DEMO, "--difficulty", "easy", "--cluster", "embedded", "--out", out],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while command.poll() is None:
        total = 0
        with suppress(psutil.NoSuchProcess):
            for process in (command, *command.children(recursive=True)):
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
        peak = max(peak, total)
        time.sleep(3)
    if command.returncode:
        sys.exit("the demo failed")
    print(f"{'demo':32}{time.monotonic() - began:5.0f} s  {peak / 1e9:5.2f} GB at the peak")


def cpu_seconds(cluster: Cluster) -> float:
    """Of the whole cluster, and of the commands that this program has run."""
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    for group in State(paths.cache() / "clusters" / cluster.name).groups():
        if (group / "cpuacct.usage").exists():
            inside = int((group / "cpuacct.usage").read_text()) / 1e9
        elif (group / "cgroup.controllers").exists():
            inside = int((group / "cpu.stat").read_text().split()[1]) / 1e6
    return inside + commands.ru_utime + commands.ru_stime


def one_incident(cluster: Cluster, name: str, out: str, idle: float) -> None:
    kube, began, before = cluster.connect(), time.monotonic(), cpu_seconds(cluster)
    seconds = kubedrill("generate", name, "--seed", "1", "--out", out)
    await_teardown(kube)
    spent = cpu_seconds(cluster) - before
    own = spent - idle * (time.monotonic() - began)
    print(f"{name:32}{seconds:5.0f} s  {own:5.1f} core-seconds, {spent:.1f} with the idle cluster's")


def await_teardown(kube: Kube) -> None:
    while any(item["status"]["phase"] == "Terminating" for item in kube.items("Namespace")):
        time.sleep(1)


def main() -> None:
    provider = Embedded()
    if providers.holding():
        sys.exit("Run `kubedrill cluster down` first: a running cluster would spoil the figures.")
    print(f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB")
    with tempfile.TemporaryDirectory() as out:
        try:
            kubedrill("build")
            demo(out)
            print(f"{'cluster up':32}{kubedrill(*UP):5.0f} s")
            cluster = provider.kept()
            assert cluster
            kubedrill("generate", "broken-rollout", "--seed", "0", "--out", out)  # The nodes pull the images.
            await_teardown(cluster.connect())
            before = cpu_seconds(cluster)
            time.sleep(20)
            idle = (cpu_seconds(cluster) - before) / 20
            print(f"{'idle cluster':32}{idle:14.2f} cores")
            for name in DEMO:
                one_incident(cluster, name, out, idle)
            incidents = list(Path(out).glob("incidents/*"))
            size = sum(file.stat().st_size for folder in incidents for file in folder.rglob("*"))
            print(f"{'an incident on disk':32}{size / len(incidents) / 1e6:5.1f} MB")
        finally:
            kubedrill("cluster", "down")


main()
