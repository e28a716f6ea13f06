"""`kubedrill pack` and `kubedrill unpack`."""

from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli.terminal import out, reporter
from kubedrill.formats.text import plain


def pack(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A set of incidents, or one.")],
    file: Annotated[Path, typer.Option("--out", metavar="FILE", help="The zip file to write.")],
    truths: Annotated[
        bool,
        typer.Option(help="Without: snapshots alone, with no root, scenario, seed, plan or certificate."),
    ] = True,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="What reports call the set. Default: an opaque one."),
    ] = None,
    canary: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A string that marks copies of it. Default: a fresh one."),
    ] = None,
) -> None:
    """Pack incidents into one archive, to share."""
    from kubedrill.workflows import sharing

    sharing.pack(folder, file, reporter(), truths=truths, name=name, canary=canary)
    out.print(plain(str(file)))


def unpack(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An archive from `pack`.")],
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new folder.")],
    max_mb: Annotated[int, typer.Option(min=1, metavar="N", help="Refuse what unpacks to more.")] = 10_000,
) -> None:
    """Unpack an archive of incidents, and verify its checksums."""
    from kubedrill.workflows import sharing

    sharing.unpack(file, folder, reporter(), most_bytes=max_mb * 10**6)
    out.print(plain(str(folder)))
