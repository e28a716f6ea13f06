"""`kubedrill export`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.terminal import reporter
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput


class ExportFormat(StrEnum):
    chaostoolkit = "chaostoolkit"
    harbor = "harbor"


def export(
    source: Annotated[
        str,
        typer.Argument(
            metavar="INCIDENT|SCENARIO|DIR",
            help="An incident's folder, or a scenario. For Harbor, a folder of incidents.",
        ),
    ],
    target: Annotated[
        ExportFormat,
        typer.Option(
            "--format", case_sensitive=False, help="An experiment for `chaos run`, or tasks for `harbor run`."
        ),
    ] = ExportFormat.chaostoolkit,
    seed: options.Seed = None,
    difficulty: options.OpenDifficulty = None,
    catalogue: options.Catalogue = None,
    app: options.App = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="The experiment's file (default: standard output), or a new folder for the tasks.",
            show_default=False,
        ),
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Harbor tasks that bring their images, and download nothing.")
    ] = False,
) -> None:
    """Write an incident as a Chaos Toolkit experiment, or saved incidents as a Harbor data set."""
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows.exporting import export_experiment, export_harbor

    if target == ExportFormat.harbor:
        if (seed, difficulty, catalogue, app) != (None, None, None, None):
            raise BadInput(
                "--seed, --difficulty, --catalogue and --app are for a scenario, not for --format harbor"
            )
        if not out:
            raise BadInput("--format harbor needs --out, a new folder for the tasks")
        tasks = export_harbor(Path(source), out, offline, reporter())
        print(f"Wrote {len(tasks)} Harbor task{'s' * (len(tasks) != 1)} to {out}")
        return
    if offline:
        raise BadInput("--offline is for --format harbor")
    selection = Selection([source], seed, difficulty=difficulty, catalogue=catalogue, app=app)
    text = json.dumps(export_experiment(selection, reporter()), indent=2) + "\n"
    if out:
        paths.require_writable(out.parent)
        paths.replace_file(out, text)
    else:
        print(text, end="")
