"""Arguments that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class ClusterChoice(StrEnum):
    auto = "auto"
    embedded = "embedded"
    kind = "kind"
    kubeconfig = "kubeconfig"


class SandboxChoice(StrEnum):
    auto = "auto"
    bubblewrap = "bubblewrap"
    docker = "docker"

    def beside(self, provider: str) -> "SandboxChoice":
        """With kind, Docker is known to work, and so one engine does it all."""
        return SandboxChoice.docker if self == SandboxChoice.auto and provider == "kind" else self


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
Jobs = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=64,
        metavar="N",
        help="Incidents to play at once. Default: 3 on the embedded cluster, else 2.",
    ),
]
Cluster = Annotated[
    ClusterChoice,
    typer.Option(
        case_sensitive=False,
        help="auto: the one from `cluster up`, else kind where Docker answers, else embedded.",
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
        "--allow-cluster-wide", help="With --context: allow faults that reach beyond their namespace."
    ),
]
Sandbox = Annotated[
    SandboxChoice,
    typer.Option("--sandbox", case_sensitive=False, help="auto: Docker with kind or without bubblewrap."),
]
Repeats = Annotated[int, typer.Option(min=1, metavar="N", help="Trials for each incident.")]


def default_jobs(provider: str) -> int:
    """What two cores can observe at once with room to spare. kind's nodes take more of them."""
    return 3 if provider == "embedded" else 2
