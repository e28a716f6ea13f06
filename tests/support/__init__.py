"""What tests share. The modules beside this one hold stand-ins, fixtures and suites."""

import json
import subprocess
import sys
import time
from pathlib import Path

from kubedrill.formats.snapshot import FILES, read_table

CHECKOUT = Path(__file__).parents[2]
SHARED = CHECKOUT.parent / "shared"
KUBEDRILL = Path(sys.executable).with_name("kubedrill")
SCENARIOS = ("broken-rollout", "network-policy-block", "quota-exhaustion")


def kubedrill(*arguments, expect=0, program=KUBEDRILL, **options):
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def eventually(observe, expected=True, seconds=120):
    """The deadline only keeps a failure from hanging the suite."""
    deadline = time.monotonic() + seconds
    while (seen := observe()) != expected and time.monotonic() < deadline:
        time.sleep(0.3)
    assert seen == expected


def by_scenario(run):
    folders = sorted(run.glob("incidents/*"))
    return {read_json(folder / "incident.json")["scenario"]: folder for folder in folders}


def read_json(path):
    return json.loads(path.read_bytes())


def rows(incident, source):
    return list(read_table(incident / "snapshot" / FILES[source]))
