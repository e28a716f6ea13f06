"""What evaluating costs beyond the agent: `python -m benchmarks.evaluation`. It needs 1 GB of disk."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from kubedrill.formats.snapshot import FILES, LOG_COLUMNS, TRACE_COLUMNS, read_table, write_table
from tests.support import CHECKOUT, KUBEDRILL, by_scenario
from tests.support.runs import FINISH, QUOTA, answering, scripted, shell


def measure(what: str, *arguments: object, trials: int = 1) -> None:
    """Of the whole command, with its start-up and its report."""
    began, quiet = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen([KUBEDRILL, *map(str, arguments)], stdout=quiet, stderr=subprocess.PIPE)
    assert process.stderr
    told = [time.monotonic() - began for line in process.stderr if b"rescored" in line]
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, arguments
    wall, cpu = (time.monotonic() - began) / trials, (used.ru_utime + used.ru_stime) / trials
    load, what = os.getloadavg()[0], what + "".join(f" (scores saved after {at:.2f} s)" for at in told)
    print(
        f"{what}: {wall:.2f} s, {cpu:.2f} s of CPU, {used.ru_maxrss / 1000:.0f} MB at most; load {load:.1f}"
    )


def multiplied(run: Path, target: Path, answer: str | None) -> Path:
    """1,000 incidents with 10 trials each, copied from a real run's."""
    originals = sorted(run.glob("trials/*-1"))
    (target / "overviews").mkdir(parents=True)
    for number in range(1000):
        source = originals[number % len(originals)]
        trial, name = json.loads((source / "trial.json").read_bytes()), f"copy{number}"
        overview = json.loads((run / f"overviews/{trial['incident']}.json").read_bytes())
        (target / f"overviews/{name}.json").write_text(json.dumps(overview | {"incident": name}))
        for repeat in range(1, 11):
            folder = shutil.copytree(source, target / f"trials/{name}-triage-{repeat}")
            (folder / "trial.json").write_text(json.dumps(trial | {"incident": name, "repeat": repeat}))
            if answer:
                (folder / "agent_output.json").write_text(answer)
    return target


def inflated(incident: Path, target: Path) -> Path:
    """A folder in ITBench's layout whose tables play one real half minute over and over."""
    shutil.copytree(incident / "snapshot", target, ignore=shutil.ignore_patterns("topology.json"))
    shutil.copy(incident / "ground_truth.yaml", target)

    def again(rows: list[dict[str, str]], rounds: int) -> Iterator[dict[str, str]]:
        for number in range(rounds):
            for row in rows:
                moment = datetime.fromisoformat(row["Timestamp"]) + timedelta(seconds=30 * number)
                ids = {name: f"{number}{row[name]}" for name in ("SpanId", "ParentSpanId") if row.get(name)}
                yield row | ids | {"Timestamp": str(moment)}

    for source, columns, size in (
        ("traces", TRACE_COLUMNS, 6e8),
        ("logs", LOG_COLUMNS, 3e8),
        ("objects", LOG_COLUMNS, 1e8),
    ):
        table = target / FILES[source]
        write_table(table, columns, again(list(read_table(table)), int(size / table.stat().st_size) + 1))
    return target


def main() -> None:
    with tempfile.TemporaryDirectory() as name, scripted() as server:
        folder = Path(name)
        with tarfile.open(CHECKOUT / "tests/recorded/v1.tar.xz") as archive:
            archive.extractall(recording := folder / "recording", filter="data")
        server.script.append(lambda request: FINISH if request["messages"][2:] else shell(answering(QUOTA)))
        llm = ("--agent", "llm:m", "--base-url", server.url)
        for label, agent in (("cmd:true", ("--agent", "cmd:true")), ("a scripted model", llm)):
            out = ("--repeats", 10, "--out", folder / label)
            measure(f"A trial of {label}", "eval", recording, *agent, *out, trials=30)

        measure("A trial of triage", "eval", recording, "--repeats", 10, "--out", folder / "run", trials=30)
        for label, answer in (("none", None), ("all", json.dumps({"root_cause_entities": [QUOTA, "a/b/c"]}))):
            measure(
                f"Rescoring 10,000, {label} changed",
                "rescore",
                multiplied(folder / "run", folder / label, answer),
            )

        large = inflated(by_scenario(recording)["quota-exhaustion"], folder / "Scenario-1")
        size = sum(path.stat().st_size for path in large.rglob("*"))
        measure(f"Evaluating {size / 1e9:.2f} GB", "eval", large, *llm, "--out", folder / "large")


if __name__ == "__main__":
    main()
