"""`kubedrill capture` and `kubedrill label`: a team's own incidents."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kubedrill.cli.terminal import out, progress, reporter
from kubedrill.formats.text import plain

_PAST = "From exported files: each PATH is a file or a folder, and its option can be repeated"


def _live(name: str, metavar: str, meaning: str) -> Any:
    panel = "From a cluster, where --traces and --attach work too"
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False, rich_help_panel=panel)


def _past(name: str, meaning: str, metavar: str = "TIME") -> Any:
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False, rich_help_panel=_PAST)


def _files(name: str, meaning: str) -> Any:
    return _past(name, meaning, "PATH")


def capture(
    namespace: Annotated[str, typer.Option("--namespace", metavar="NS", help="That of the incident.")],
    folder: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="A new folder, for this one incident.")
    ],
    context: Annotated[str | None, _live("--context", "NAME", "The cluster. It is only read.")] = None,
    since: Annotated[str | None, _live("--since", "TIME", "How far back to go. Default: 30m.")] = None,
    prometheus: Annotated[str | None, _live("--prometheus", "URL", "For alerts and metrics.")] = None,
    start: Annotated[str | None, _past("--from", "While all was well, as in 2025-03-01T14:00Z.")] = None,
    end: Annotated[
        str | None, _past("--to", "Before the repair began. All that is later is dropped.")
    ] = None,
    bundle: Annotated[
        list[Path] | None, _files("--bundle", "Of kubectl cluster-info dump, troubleshoot.sh or must-gather.")
    ] = None,
    logs: Annotated[
        list[Path] | None, _files("--logs", "From kubectl, stern, Loki, Grafana, Vector, GKE or OTLP.")
    ] = None,
    alerts: Annotated[
        list[Path] | None,
        _files("--alerts", "From Prometheus, Alertmanager or Grafana, or a range of ALERTS."),
    ] = None,
    metrics: Annotated[
        list[Path] | None, _files("--metrics", "Responses of Prometheus's query_range.")
    ] = None,
    traces: Annotated[list[Path] | None, _files("--traces", "JSON of OTLP, Tempo or Jaeger.")] = None,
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
    """Make a snapshot of your own incident, from a cluster or from exported files."""
    import psutil

    from kubedrill.workflows import capturing

    request = capturing.CaptureRequest(
        namespace=namespace,
        asked_at=psutil.Process().create_time(),
        context=context,
        since=since,
        prometheus=prometheus,
        start=start,
        end=end,
        timezone=timezone,
        bundle=bundle or [],
        logs=logs or [],
        alerts=alerts or [],
        metrics=metrics or [],
        traces=traces or [],
        before=before or [],
        after=after or [],
        attach=attach or [],
        complete=complete,
        redact=patterns or [],
        no_redact=no_redact,
    )
    capturing.capture(request, folder, reporter())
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
    from kubedrill.capture import labelling

    record, aliases = labelling.label(
        folder, entities or [], deleted=deleted or [], family=family, summary=summary, replace=replace
    )
    for word, names in (("root", record.roots), ("alias", aliases)):
        for name in names:
            out.print(plain(f"{word:7}{name}"))
