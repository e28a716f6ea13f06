"""`kubedrill capture` and `kubedrill label`: a team's own incidents."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kubedrill.cli.terminal import out, plain, progress
from kubedrill.formats.errors import BadInput

if TYPE_CHECKING:
    from kubedrill.operator.capture.exported.times import Clock


def _files(name: str, meaning: str) -> Any:
    panel = "Exported files: each option takes a file or a folder, and can be repeated"
    return typer.Option(name, metavar="PATH", help=meaning, show_default=False, rich_help_panel=panel)


def capture(
    start: Annotated[
        str, typer.Option("--from", metavar="TIME", help="While all was well, as in 2025-03-01T14:00Z.")
    ],
    end: Annotated[
        str,
        typer.Option("--to", metavar="TIME", help="Before the repair began. All that is later is dropped."),
    ],
    namespace: Annotated[str, typer.Option("--namespace", metavar="NS", help="That of the incident.")],
    folder: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="A new folder, for this one incident.")
    ],
    logs: Annotated[list[Path] | None, _files("--logs", "Text or JSON lines.")] = None,
    alerts: Annotated[
        list[Path] | None, _files("--alerts", "From Prometheus or Alertmanager, or a range of ALERTS.")
    ] = None,
    metrics: Annotated[
        list[Path] | None, _files("--metrics", "Responses of Prometheus's query_range.")
    ] = None,
    traces: Annotated[list[Path] | None, _files("--traces", "OTLP JSON.")] = None,
    before: Annotated[list[Path] | None, _files("--before", "Manifests as they were at --from.")] = None,
    after: Annotated[
        list[Path] | None,
        _files("--after", "Manifests and events as they were at --to: broken, not yet repaired."),
    ] = None,
    attach: Annotated[
        list[Path] | None, _files("--attach", "Such as runbooks. Agents see them whole.")
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="--after lists every object, so one that it lacks was deleted.")
    ] = False,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="That of times which name none, as in Europe/Berlin.")
    ] = None,
    patterns: Annotated[
        list[str] | None, typer.Option("--redact", metavar="REGEX", help="Hide this too. Repeatable.")
    ] = None,
    no_redact: Annotated[bool, typer.Option("--no-redact", help="Hide nothing, not even Secrets.")] = False,
) -> None:
    """Build a snapshot of a past incident from exported files."""
    from kubedrill.operator.capture import own
    from kubedrill.operator.capture.exported.source import Exports
    from kubedrill.operator.capture.exported.times import Clock

    clock = Clock.of(timezone)
    scope = own.Scope(namespace.strip().lower(), _time(clock, start, "--from"), _time(clock, end, "--to"))
    if scope.start >= scope.end:
        raise BadInput("--from must be earlier than --to")
    if not re.fullmatch(r"[a-z\d-]+", scope.namespace):
        raise BadInput(f"{namespace!r} is not the name of a namespace")
    if not any((logs, alerts, metrics, traces, before, after)):
        raise BadInput("name what to read, with --logs, --alerts, --metrics, --traces, --before or --after")
    if complete and not (before and after):
        raise BadInput("--complete needs both --before and --after")
    if patterns and no_redact:
        raise BadInput("--redact and --no-redact contradict each other")
    exports = Exports(
        clock=clock,
        logs=logs or [],
        alerts=alerts or [],
        metrics=metrics or [],
        traces=traces or [],
        before=before or [],
        after=after or [],
        complete=complete,
        attachments=attach or [],
    )
    record = own.capture(exports, scope, folder, None if no_redact else list(map(_pattern, patterns or [])))
    for note in record.notes:
        progress(f"note: {note}", "yellow")
    hidden = ", ".join(f"{kind} ({count:,})" for kind, count in (record.hidden or {}).items())
    progress(f"hidden: {hidden or 'nothing'}")
    progress(f"next, name its roots: kubedrill label {folder} KIND/NAME")
    out.print(plain(str(folder)))


def label(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `capture`.")],
    entities: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ENTITY...", help="The roots, as Kind/name or namespace/Kind/name.", show_default=False
        ),
    ] = None,
    deleted: Annotated[
        list[str] | None, typer.Option(metavar="ENTITY", help="A root that the snapshot lacks. Repeatable.")
    ] = None,
    family: Annotated[str, typer.Option(metavar="WORD", help="Reports group scores by it.")] = "unknown",
    summary: Annotated[str, typer.Option(metavar="TEXT", help="What happened, for the report.")] = "",
    replace: Annotated[bool, typer.Option("--replace", help="Correct an earlier label.")] = False,
) -> None:
    """Record the confirmed roots of a captured incident."""
    from kubedrill.operator import labelling

    record, aliases = labelling.label(
        folder, entities or [], deleted=deleted or [], family=family, summary=summary, replace=replace
    )
    for word, names in (("root", record.roots), ("alias", aliases)):
        for name in names:
            out.print(plain(f"{word:7}{name}"))


def _time(clock: "Clock", text: str, option: str) -> int:
    try:
        return clock.read(text, option)
    except ValueError as error:
        raise BadInput(f"{option}: {error}") from error


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise BadInput(f"--redact {text} is not a regular expression: {error}") from error
