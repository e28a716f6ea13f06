"""Prints a snapshot's alerts and the diffs of its objects, and nothing else: diffs_alone.py SNAPSHOT.

A model that can name the cause from this has not had to investigate. See docs/difficulty.md.
"""

import difflib
import json
import sys
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import yaml

from kubedrill.agent.programs.objects import History, Json
from kubedrill.agent.programs.reading import Snapshot


def lines(item: Json | None) -> list[str]:
    if not item:
        return []
    written = {key: value for key, value in item.items() if key not in ("metadata", "status")}
    return yaml.safe_dump({"labels": item["metadata"].get("labels"), **written}, width=200).splitlines()


def diff(history: History) -> str:
    versions = [*[None] * history.new, *history.versions, *[None] * history.deleted]
    steps = (difflib.unified_diff(lines(old), lines(new), lineterm="") for old, new in pairwise(versions))
    return "\n".join(line for step in steps for line in list(step)[2:])


folder = Path(sys.argv[1])
for alert in json.loads(max(folder.glob("alerts/alerts_at_*.json")).read_bytes()):
    print(alert["activeAt"], alert["state"], json.dumps(alert["labels"]), alert["annotations"]["summary"])
for changed in sorted(Snapshot(folder).changed, key=lambda history: history.changes[0]):
    print(f"\n{datetime.fromtimestamp(changed.changes[0], UTC).isoformat()} {changed.name}\n{diff(changed)}")
