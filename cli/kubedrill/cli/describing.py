"""`kubedrill init`, and what `--dry-run` prints."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli.terminal import out, reporter
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.errors import BadInput
from kubedrill.formats.text import plain

if TYPE_CHECKING:
    from kubedrill.planning.selection import Selection


def init(
    source: Annotated[
        str, typer.Argument(metavar="CHART_OR_FOLDER", help="A Helm chart, a kustomization, or manifests.")
    ],
    values: Annotated[
        list[Path] | None, typer.Option("--values", "-f", metavar="FILE", help="The chart's values.")
    ] = None,
    namespace: Annotated[
        str | None, typer.Option(metavar="NS", help="Which one to take, if the manifests span several.")
    ] = None,
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where app.yaml goes.")] = Path(),
) -> None:
    """Write a first app.yaml for your application."""
    from kubedrill.workflows import describing

    file = describing.init(source, values or [], folder, namespace)
    out.print(plain(f"Wrote {file}. Check its entry and its journeys. To see what fits it:"))
    out.print(plain(f"  kubedrill generate --app {shlex.quote(str(folder))} --dry-run"))


def show_dry_run(selection: "Selection", cluster: ClusterOptions) -> None:
    from kubedrill.formats.text import some
    from kubedrill.workflows import describing

    found = describing.dry_run(selection, cluster, reporter())
    lines = [*outline, ""] if (outline := found.application.outline()) else []
    lines.append(f"{some(len(found.draws), 'incident')} would be played:")
    lines += [f"  {one.label}: {one.plan.summary}" for one in found.draws]
    if unfit := sorted((name, reason) for reason, names in found.unfit.items() for name in set(names)):
        lines += ["", f"{some(len(unfit), 'scenario')} would be skipped:"]
        lines += [f"  {name}: {reason}." for name, reason in unfit]
    out.print(plain("\n".join(lines)))
    if not found.draws:
        raise BadInput(f"no scenario fits {found.application.title}")
