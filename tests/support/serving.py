"""kubectl against a snapshot that is served, and the comparison of that with a live cluster."""

import difflib
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta

import yaml

from kubedrill.cluster import clients
from kubedrill.formats import paths
from kubedrill.serving.served import serve_snapshot
from tests.support import read_json

_AGE = re.compile(r"(?<![\w=/.-])(?:\d+m)?\d+s\b|(?<![\w=/.-])\d?\dm\b(?!/)")
# Written apart from the product's own, which it checks.
_TIMES = {
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d": "%Y-%m-%dT%H:%M:%S",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d": "%Y-%m-%d %H:%M:%S",
    r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d": "%Y/%m/%d %H:%M:%S",
    r"\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d": "%a, %d %b %Y %H:%M:%S",
    r"(?<!, )\d\d \w{3} \d{4} \d\d:\d\d:\d\d": "%d %b %Y %H:%M:%S",
}


class Kubectl:
    def __init__(self, kubeconfig, cache, *options):
        self.command = [clients.kubectl(), "--kubeconfig", kubeconfig, "--cache-dir", cache, *options]

    def run(self, line, stdin=""):
        return subprocess.run(
            [*self.command, *shlex.split(line)], input=stdin, capture_output=True, text=True, timeout=120
        )

    def __call__(self, line, stdin=""):
        """What it printed, or its complaint."""
        done = self.run(line, stdin)
        # The API server warns of each use of Endpoints.
        return done.stdout + re.sub(r"(?m)^Warning: v1 Endpoints is deprecated.*\n", "", done.stderr)

    def each(self, lines):
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(self, lines))


@contextmanager
def served_to_kubectl(snapshot):
    with serve_snapshot(snapshot, print) as served, paths.temporary() as folder:
        (folder / "kubeconfig").write_text(yaml.safe_dump(served.kubeconfig))
        yield served, Kubectl(folder / "kubeconfig", folder / "cache")


def later(text, seconds):
    def moved(found, spelling):
        moment = datetime.strptime(found[0], spelling)
        return (moment + timedelta(seconds=seconds * (moment.year > 1970))).strftime(spelling)

    for pattern, spelling in _TIMES.items():
        text = re.sub(f"(?!0001){pattern}", lambda found, spelling=spelling: moved(found, spelling), text)
    return re.sub(r'(?<="time":")\d{10}', lambda found: str(int(found[0]) + seconds), text)


def differences(lines, live, snapshot):
    """By command, between what the cluster printed and what the snapshot does. Ages are set aside."""
    with served_to_kubectl(snapshot) as (served, kubectl):
        offset, found = served.clock.offset, {}
        ours = kubectl.each([later(line, offset) for line in lines])
    end = later(read_json(next(snapshot.glob("alerts/alerts_in_*")))["timestamp"], offset)
    for line, theirs, mine in zip(lines, live, ours, strict=True):
        theirs = later(theirs, offset)
        if "--timestamps" in line:  # The live log has grown since the capture.
            theirs = re.sub(r"(?m)^\d{4}-\S+Z .*\n", lambda one: one[0] * (one[0] < end), theirs)
        if (expected := _comparable(line, theirs)) != (seen := _comparable(line, mine)):
            found[line] = "\n".join(list(difflib.unified_diff(expected, seen, "live", "served", n=1))[:30])
    return found


def _comparable(line, text):
    if line.startswith("logs") or re.search(r"-o (json|yaml)", line):
        return text.split("\n")
    rows = [" ".join(_AGE.sub("AGE", row).split()) for row in text.split("\n")]
    # kubectl describes some maps in Go's random order, and events of one second in any.
    return sorted(rows) if line.startswith("describe") else rows
