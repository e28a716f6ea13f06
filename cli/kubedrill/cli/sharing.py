"""`kubedrill pack` and `kubedrill unpack`."""

from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli.terminal import out, progress
from kubedrill.formats.text import plain


def pack(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A set of incidents, or one.")],
    file: Annotated[Path, typer.Option("--out", metavar="FILE", help="The zip file to write.")],
    truths: Annotated[
        bool,
        typer.Option(help="Without: snapshots alone, with no root, scenario, seed, plan or certificate."),
    ] = True,
) -> None:
    """Pack incidents into one archive, to share."""
    from kubedrill.evaluation import archive
    from kubedrill.report.figures import some

    contents = archive.pack(folder, file, truths=truths)
    progress(f"packed {some(contents.incidents, 'incident')}, {'with' if truths else 'without'} truths")
    out.print(plain(str(file)))


def unpack(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An archive from `pack`.")],
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new folder.")],
    max_mb: Annotated[int, typer.Option(min=1, metavar="N", help="Refuse what unpacks to more.")] = 10_000,
) -> None:
    """Unpack an archive of incidents, and verify its checksums."""
    from kubedrill.evaluation import archive
    from kubedrill.report.figures import some

    contents = archive.unpack(file, folder, max_mb * 10**6)
    progress(f"unpacked and verified {some(contents.incidents, 'incident')}")
    if not contents.truths:
        progress(
            "it has no truths, so `eval` cannot score it. Send your answers to its owner for "
            "`kubedrill score`, or name the roots yourself with `kubedrill label`.",
            "warning",
        )
    out.print(plain(str(folder)))
