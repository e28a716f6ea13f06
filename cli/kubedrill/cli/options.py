"""Arguments that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class ClusterChoice(StrEnum):
    auto = "auto"
    embedded = "embedded"


Scenarios = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SCENARIO]...",
        help="Built-in names or files. Default: all built-in ones.",
        show_default=False,
    ),
]
Seed = Annotated[
    int | None,
    typer.Option(
        min=0, max=2**53, metavar="N", help="Decides the plan. Default: a fresh one.", show_default=False
    ),
]
Jobs = Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Incidents to play at once.")]
Cluster = Annotated[
    ClusterChoice,
    typer.Option(
        case_sensitive=False, help="The one from `cluster up` is reused; else one is made for this command."
    ),
]
Agent = Annotated[str, typer.Option(metavar="A", help="triage, or cmd:COMMAND.")]
Repeats = Annotated[int, typer.Option(min=1, metavar="N", help="Trials for each incident.")]
TimeLimit = Annotated[int, typer.Option(min=1, metavar="SECONDS", help="How long one trial may take.")]

DEFAULT_JOBS = 2
