"""Arguments that several commands share."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class DifficultyChoice(StrEnum):
    easy = "easy"
    normal = "normal"
    hard = "hard"
    expert = "expert"


Scenarios = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SCENARIO]...",
        help="Built-in names, scenario files, or incidents to replay. Default: all built-in ones.",
        show_default=False,
    ),
]
SuiteName = Annotated[
    str | None,
    typer.Option(
        "--suite", metavar="NAME", help="A fixed list of plans: core-1, expert-1, or the short smoke-1."
    ),
]
Seed = Annotated[
    int | None,
    typer.Option(
        min=0, max=2**53, metavar="N", help="Decides the plan. Default: a fresh one.", show_default=False
    ),
]
Difficulty = Annotated[
    DifficultyChoice,
    typer.Option(
        case_sensitive=False,
        help="easy: the fault alone. normal: among decoys. hard: more, and noise. expert: lasting damage.",
    ),
]
OpenDifficulty = Annotated[
    DifficultyChoice | None,
    typer.Option(
        case_sensitive=False,
        help="easy: the fault alone. normal (the default): among decoys. hard: more, and noise. "
        "expert: lasting damage.",
    ),
]
Window = Annotated[
    str,
    typer.Option(metavar="TIME", help="How long a snapshot spans at least, half of it healthy: 30s to 30m."),
]
FixedNames = Annotated[bool, typer.Option("--fixed-names", help="Call the shop's objects by their roles.")]
Catalogue = Annotated[
    str | None,
    typer.Option(metavar="VERSION", help="With the seed, it fixes the plan for good. Default: the newest."),
]
App = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Your application, in place of the shop: a folder with an app.yaml."),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would be played and skipped. Needs no cluster or images.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=64,
        metavar="N",
        help="Incidents to play at once. Default: by the cores and memory on the embedded cluster, else 2.",
    ),
]
Cluster = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="kind, embedded or kubeconfig. auto: the one that is up, else kind with Docker, else embedded.",
    ),
]
NodeImage = Annotated[str | None, typer.Option(metavar="IMAGE", help="For kind. Default: a pinned one.")]
Nodes = Annotated[int | None, typer.Option(min=1, max=16, metavar="N", help="For kind. Default: 3.")]
Context = Annotated[
    str | None, typer.Option(metavar="NAME", help="A context of your kubeconfig: use that cluster.")
]
Registry = Annotated[
    str | None, typer.Option(metavar="HOST/PATH", help="With --context: where to push the images.")
]
AllowClusterWide = Annotated[
    bool,
    typer.Option(
        "--allow-cluster-wide", help="With --context: allow faults and decoys that have no namespace."
    ),
]
AllowDrills = Annotated[
    bool, typer.Option("--allow-drills", help="With --context: let a responder act on that cluster.")
]
Sandbox = Annotated[
    str,
    typer.Option(metavar="NAME", help="bubblewrap or docker. auto: Docker with kind or without bubblewrap."),
]
Folder = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="Default: a new folder in runs/.", show_default=False),
]
Repeats = Annotated[int, typer.Option(min=1, metavar="N", help="Trials for each incident.")]


def new_run() -> Path:
    return Path("runs", f"{datetime.now():%Y-%m-%d-%H%M%S}")
