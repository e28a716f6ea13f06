"""`kubedrill capture` and `kubedrill label`: a team's own incidents."""

import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kubedrill.cli.terminal import out, plain, progress
from kubedrill.formats.errors import BadInput

if TYPE_CHECKING:
    from kubedrill.operator.capture.exported.times import Clock
    from kubedrill.operator.capture.own import Source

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
    """Make a snapshot of your own incident, from a cluster or from exported files."""
    import psutil

    from kubedrill.operator.capture import own
    from kubedrill.operator.capture.exported.source import Exports
    from kubedrill.operator.capture.exported.times import Clock

    if not re.fullmatch(r"[a-z\d-]+", namespace := namespace.strip().lower()):
        raise BadInput(f"{namespace!r} is not the name of a namespace")
    if patterns and no_redact:
        raise BadInput("--redact and --no-redact contradict each other")
    hidden_too = None if no_redact else list(map(_pattern, patterns or []))
    if context is not None:
        past = {
            "from": start,
            "to": end,
            "logs": logs,
            "alerts": alerts,
            "metrics": metrics,
            "before": before,
        }
        past |= {"after": after, "timezone": timezone}
        if given := [name for name, value in past.items() if value] + ["complete"] * complete:
            raise BadInput(f"--{given[0]} is for exported files, and does not go with --context")
        seconds, source = _seconds(since or "30m"), _cluster(context, prometheus, traces or [], attach or [])
        opening = int((psutil.Process().create_time() - seconds) * 1e9)  # From when the command was given.
        scope = own.Scope(namespace, opening, time.time_ns(), ("before --since", "later than the capture"))
    else:
        if since or prometheus:
            raise BadInput(
                "--since and --prometheus go with --context NAME: your current one is never assumed"
            )
        if not (start and end):
            raise BadInput("give --context NAME to read a cluster, or --from and --to with exported files")
        clock = Clock.of(timezone)
        scope = own.Scope(namespace, _time(clock, start, "--from"), _time(clock, end, "--to"))
        if scope.start >= scope.end:
            raise BadInput("--from must be earlier than --to")
        if not any((logs, alerts, metrics, traces, before, after)):
            raise BadInput(
                "name what to read, with --logs, --alerts, --metrics, --traces, --before or --after"
            )
        if complete and not (before and after):
            raise BadInput("--complete needs both --before and --after")
        source = Exports(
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
    record = own.capture(source, scope, folder, hidden_too)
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


def _cluster(context: str, prometheus: str | None, traces: list[Path], attachments: list[Path]) -> "Source":
    from kubedrill.cluster.kube import Kube, contexts
    from kubedrill.formats.documents import suggestion
    from kubedrill.operator.capture.live.prometheus import Prometheus
    from kubedrill.operator.capture.live.source import Cluster

    if (context := context.strip()) not in contexts():
        raise BadInput(f"your kubeconfig has no context {context!r}.{suggestion(context, contexts())}")
    return Cluster(Kube(context=context), Prometheus(prometheus) if prometheus else None, traces, attachments)


def _seconds(text: str) -> int:
    spelled = re.fullmatch(r"(?:(\d{1,3})h)?(?:(\d{1,5})m)?(?:(\d{1,6})s)?", text.replace(" ", "").lower())
    hours, minutes, seconds = map(int, spelled.groups("0")) if spelled else (0, 0, 0)
    if not (total := hours * 3600 + minutes * 60 + seconds):
        raise BadInput(f"--since is a time such as 90s, 30m or 1h30m, and {text!r} is not")
    return total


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
