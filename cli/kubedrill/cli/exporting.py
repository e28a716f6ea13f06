"""`kubedrill export`."""

import json
import secrets
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput


def export(
    source: Annotated[
        str, typer.Argument(metavar="INCIDENT|SCENARIO", help="An incident's folder, or a scenario.")
    ],
    seed: options.Seed = None,
    file: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="Default: standard output.", show_default=False),
    ] = None,
) -> None:
    """Write an incident as a Chaos Toolkit experiment, for `chaos run`."""
    from kubedrill.formats import scenario
    from kubedrill.formats.documents import load
    from kubedrill.formats.incident import IncidentFolder, Record
    from kubedrill.operator import planning
    from kubedrill.operator.export import exported

    if Path(source).is_dir():
        if seed is not None:
            raise BadInput("an incident has its seed already: leave --seed out")
        record = load(Record, IncidentFolder(Path(source)).record)
        plan, baseline = record.plan, planning.baseline_of(record.scenario, record.seed)
    else:
        draw = planning.draw(scenario.find(source), secrets.randbelow(10**9) if seed is None else seed)
        plan, baseline = draw.plan, draw.baseline
    text = json.dumps(exported(plan, baseline), indent=2) + "\n"
    if file:
        paths.require_writable(file.parent)
        paths.replace_file(file, text)
    else:
        print(text, end="")
