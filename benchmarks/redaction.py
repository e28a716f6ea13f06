"""What redaction hides of played incidents, and the CPU time of `capture` on 100 MB of their logs.

The arguments are the folders of incidents. Their logs are repeated until they come to that size.
"""

import ast
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

from kubedrill.capture.redaction import Redactor
from kubedrill.capture.writer import Material
from kubedrill.formats.cluster_record import OUTPUT_FILE
from kubedrill.formats.documents import Json
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.snapshot import FILES, LOG_COLUMNS, TRACE_COLUMNS, read_table, write_table
from kubedrill.operator.certificate.evidence import evident

LOG_BYTES = 100 * 10**6


def rows(snapshot: Path, source: str) -> list[Json]:
    return [
        {
            name: ast.literal_eval(cell or "{}") if name.endswith("Attributes") else cell
            for name, cell in row.items()
        }
        for row in read_table(snapshot / FILES[source])
    ]


def redact(incident: IncidentFolder, counts: Counter[str]) -> None:
    """Counts the rows that redaction changes, and the pieces of evidence that fewer rows then hold."""
    plan = incident.verified().plan
    before = {source: rows(incident.snapshot, source) for source in FILES}
    # The snapshot's Secrets are hidden already, but the plan has their values.
    objects = [change.after for change in plan.all_changes() if change.after]
    redactor = Redactor([*objects, *(json.loads(row["Body"]) for row in before["objects"])], [])
    shown = redactor.material(Material(before["logs"], [], [], before["traces"], [], None, []))
    after: Json = {"logs": list(shown.logs), "traces": list(shown.spans)}
    for source in ("objects", "events"):
        after[source] = [
            row
            | {
                "Body": json.dumps(
                    redactor.value(json.loads(row["Body"])), separators=(",", ":"), ensure_ascii=False
                )
            }
            for row in before[source]
        ]
    with tempfile.TemporaryDirectory() as folder:
        for source, file in FILES.items():
            write_table(
                Path(folder, file), TRACE_COLUMNS if source == "traces" else LOG_COLUMNS, after[source]
            )
            for old, new in zip(before[source], after[source], strict=True):
                counts[f"rows of {source}"] += 1
                if old != new and '"kind":"Secret"' not in old.get("Body", ""):
                    counts[f"rows of {source} changed"] += 1
        found = [
            evident(one, plan.roots, 0).observations["evidence"] for one in (incident.snapshot, Path(folder))
        ]
    for old, new in zip(*found, strict=True):
        counts["pieces of evidence"] += 1
        counts["pieces of evidence hidden in any row"] += new["records"] < old["records"]


def printed(incident: IncidentFolder) -> list[str]:
    """As `kubectl logs --prefix --timestamps` has them."""
    lines = (list(row.values()) for row in read_table(incident.snapshot / OUTPUT_FILE))
    return [f"[pod/{pod}/{name}] {time.replace(' ', 'T')}Z {text}\n" for time, _, pod, name, text in lines]


def write_log(lines: list[str], path: Path) -> None:
    with path.open("w") as stream:
        left, repeated = LOG_BYTES, cycle(lines)
        while left > 0:
            left -= stream.write(next(repeated))


def cpu_seconds(lines: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_log(lines, Path(folder, "all.log"))
        command = ["capture", "--namespace", "any", "--logs", "all.log", "--out", "one"]
        command += ["--from", "2000-01-01T00:00Z", "--to", "2100-01-01T00:00Z"]
        process = subprocess.Popen([Path(sys.executable).with_name("kubedrill"), *command], cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the capture failed")
    return usage.ru_utime + usage.ru_stime


def main(folders: list[str]) -> None:
    incidents, counts = [IncidentFolder(Path(folder)) for folder in folders], Counter[str]()
    for incident in incidents:
        redact(incident, counts)
    print(*(f"{name}: {count}" for name, count in sorted(counts.items())), sep="\n")
    lines = [line for incident in incidents for line in printed(incident)]
    print(f"{sum(map(len, lines)) / 1e6:.1f} MB of logs, repeated: {cpu_seconds(lines):.1f} s of CPU")


if __name__ == "__main__":
    main(sys.argv[1:])
