"""How soon `kubedrill serve` is ready, how much memory it then takes, and how quickly it answers.

python benchmarks/serving.py DIR [DIR ...]     # Each holds incidents, or is one.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from statistics import median

import psutil

from kubedrill.cluster import clients
from kubedrill.formats.saved import incident_folders

REPEATS = 5
QUESTIONS = ("get all -o wide", "describe pods", "events", "logs --selector !none --all-containers --tail -1")
QUERY = "count_over_time(%7Bnamespace!=%22%22,__name__=%22up%22%7D[1h])"


def peak_megabytes(process: psutil.Process) -> float:
    """The sum of each process's highest resident size, which is no less than the highest sum."""
    statuses = [Path(f"/proc/{one.pid}/status").read_text() for one in (process, *process.children(True))]
    return sum(int(text.partition("VmHWM:")[2].split()[0]) for text in statuses) * 1024 / 1e6


def measure(incident: Path) -> tuple[float, float, float]:
    command = [str(Path(sys.executable).with_name("kubedrill")), "serve", str(incident)]
    began = time.monotonic()
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process,
        tempfile.TemporaryDirectory() as cache,
    ):
        assert process.stdout
        try:
            given = dict(shlex.split(process.stdout.readline())[1].split("=", 1) for _ in range(3))
            ready = time.monotonic()
            environment = os.environ | given | {"KUBECACHEDIR": cache}
            for question in QUESTIONS:
                asked = [str(clients.kubectl()), *question.split()]
                subprocess.run(asked, env=environment, capture_output=True, check=question.startswith("get"))
            urllib.request.urlopen(f"{given['PROMETHEUS_URL']}/api/v1/query?query={QUERY}").close()
            return ready - began, time.monotonic() - ready, peak_megabytes(psutil.Process(process.pid))
        finally:
            process.terminate()


def main() -> None:
    print(
        f"{'incident':24} {'MB on disk':>10} {'ready, s':>9} {'slowest':>8} {'answers, s':>10} {'peak MB':>8}"
    )
    for folder in (one.path for given in sys.argv[1:] for one in incident_folders(Path(given))):
        ready, answers, memory = zip(*(measure(folder) for _ in range(REPEATS)), strict=True)
        size = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
        figures = f"{median(ready):9.2f} {max(ready):8.2f} {median(answers):10.2f} {max(memory):8.0f}"
        print(f"{folder.name:24} {size:10.1f} {figures}")


if __name__ == "__main__":
    main()
