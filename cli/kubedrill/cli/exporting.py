"""`kubedrill export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.terminal import reporter
from kubedrill.formats import paths


def export(
    source: Annotated[
        str, typer.Argument(metavar="INCIDENT|SCENARIO", help="An incident's folder, or a scenario.")
    ],
    seed: options.Seed = None,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    catalogue: options.Catalogue = None,
    file: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="Default: standard output.", show_default=False),
    ] = None,
) -> None:
    """Write an incident as a Chaos Toolkit experiment, for `chaos run`."""
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows.exporting import export_experiment

    selection = Selection([source], seed, difficulty=difficulty, catalogue=catalogue)
    text = json.dumps(export_experiment(selection, reporter()), indent=2) + "\n"
    if file:
        paths.require_writable(file.parent)
        paths.replace_file(file, text)
    else:
        print(text, end="")
