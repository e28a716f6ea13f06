"""Options of the commands for an agent that runs elsewhere: `mcp` and `on-call`."""

from pathlib import Path
from typing import Annotated

import typer

Scenarios = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SCENARIO]...",
        help="Built-in names, scenario files, or incidents. Default: a random one, or all with --count.",
        show_default=False,
    ),
]
Run = Annotated[Path, typer.Option("--out", metavar="RUN", help="Trials that are in it already are kept.")]
Count = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Incidents. With --seed, it goes on where the run left off."),
]
StagesFile = Annotated[
    Path | None,
    typer.Option("--stages", metavar="FILE", help="A shift's stages. Default: the built-in ones."),
]
Repeats = Annotated[int, typer.Option(min=1, metavar="N", help="Trials for each incident.")]
ReadOnly = Annotated[bool, typer.Option("--read-only", help="Diagnosis alone.")]
TimeLimit = Annotated[int, typer.Option(min=1, metavar="SECONDS", help="For one trial, from its page.")]
