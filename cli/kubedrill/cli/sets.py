"""Commands on a whole set of saved incidents: `audit` and `split`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table
from rich.text import Text

from kubedrill.cli.terminal import counting, out
from kubedrill.formats.text import plain, some

if TYPE_CHECKING:
    from kubedrill.formats.audit import Audit, DifficultyAudit, Figure

Set = Annotated[Path, typer.Argument(metavar="DIR", help="A set of incidents.")]


class By(StrEnum):
    seed = "seed"
    mechanism = "mechanism"


def audit(
    folder: Set, as_json: Annotated[bool, typer.Option("--json", help="Print an object.")] = False
) -> None:
    """Check a set's checksums, certificates and leaks, and what blind guessing scores on it."""
    from kubedrill.evaluation.audit import auditing
    from kubedrill.formats.saved import incident_folders

    with counting("incidents") as report:
        report.total = len(incident_folders(folder))
        result = auditing.audit(folder, report.advance)
    if as_json:
        print(result.model_dump_json(indent=2, ensure_ascii=True))
    else:
        _show(result)
    raise typer.Exit(0 if result.passed else 1)


def split(
    folder: Set,
    by: Annotated[By, typer.Option(case_sensitive=False, help="What the two parts may not share.")],
    held_out: Annotated[float, typer.Option(metavar="FRACTION", help="Of the incidents, such as 0.2.")],
    target: Annotated[Path, typer.Option("--out", metavar="DIR2", help="A new folder for both parts.")],
) -> None:
    """Copy a set into a public and a held-out part."""
    from kubedrill.evaluation import splitting

    for name, part in splitting.split(folder, by.value, held_out, target).items():
        scenarios, seeds = {one.scenario for one in part}, {one.seed for one in part}
        counts = some(len(part), "incident"), some(len(scenarios), "scenario"), some(len(seeds), "seed")
        out.print(plain(f"{target / name}: {', '.join(counts)}"))


def _show(result: "Audit") -> None:
    for difficulty in result.difficulties:
        _show_difficulty(difficulty)
    for bad in result.bad:
        out.print(Text.assemble(("bad ", "red"), plain(bad.folder)))
        for problem in bad.problems:
            out.print(plain(f"  {problem}"))
    verdict = ("passed", "bold green") if result.passed else ("failed", "bold red")
    findings = [f"{result.incidents - len(result.bad)} of {some(result.incidents, 'incident')} sound"]
    findings += [
        f"{some(len(one.exceeded), 'limit')} exceeded at {one.name}"
        for one in result.difficulties
        if one.enforced and one.exceeded
    ]
    out.print(Text.assemble(verdict, plain(f": {', '.join(findings)}")))


def _show_difficulty(one: "DifficultyAudit") -> None:
    note = f"; limits count from {one.enforced_from}" if one.enforced_from else "; no limit counts"
    heading = f"  {some(one.incidents, 'incident')}{'' if one.enforced else note}"
    out.print(Text.assemble((plain(one.name), "bold"), heading))
    numbers = (Column(title, justify="right", no_wrap=True) for title in ("Found", "Limit"))
    table = Table(Column("Measure", overflow="fold"), *numbers, "", box=None, pad_edge=False)

    def add(label: str, figure: "Figure", form: str) -> None:
        limit = "" if figure.limit is None else format(figure.limit, form)
        over = Text("over" if figure.over else "", "red" if one.enforced else "yellow")
        table.add_row(Text(plain(label)), format(figure.value, form), limit, over)

    for name, figure in one.baselines.items():
        add(f"{name}:{one.commonest_answer}" if name == "commonest-answer" else name, figure, ".2f")
    table.add_row("triage (not blind)", f"{one.triage:.2f}")
    add(f"a root of the commonest kind, {one.commonest_root_kind}", one.root_kind_share, ".0%")
    add("a root paged for, or with the only unhealthy pod", one.exposed_share, ".0%")
    out.print(table, soft_wrap=False)
    out.print()
