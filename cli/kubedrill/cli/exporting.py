"""`kubedrill export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.choosing import choose, recipe
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput


def export(
    source: Annotated[
        str, typer.Argument(metavar="INCIDENT|SCENARIO", help="An incident's folder, or a scenario.")
    ],
    seed: options.Seed = None,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    file: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="Default: standard output.", show_default=False),
    ] = None,
) -> None:
    """Write an incident as a Chaos Toolkit experiment, for `chaos run`."""
    from kubedrill.formats.documents import load
    from kubedrill.formats.incident import IncidentFolder, Record
    from kubedrill.operator.export import exported
    from kubedrill.operator.planning.draws import with_shop

    if Path(source).is_dir():
        if seed is not None:
            raise BadInput("an incident has its seed already: leave --seed out")
        plan = with_shop(load(Record, IncidentFolder(Path(source)).record).plan)
    else:
        plan = choose([source], seed, None, recipe(difficulty, "30s", False, cluster_decoys=False))[0].plan
    text = json.dumps(exported(plan), indent=2) + "\n"
    if file:
        paths.require_writable(file.parent)
        paths.replace_file(file, text)
    else:
        print(text, end="")
