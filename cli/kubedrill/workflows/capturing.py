"""`capture`: a snapshot of a team's own incident, from a cluster or from exported files."""

import re
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from kubedrill.capture import own
from kubedrill.capture.exported.bundles.unpacking import unpacked
from kubedrill.capture.exported.source import Exports
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.live.prometheus import Prometheus
from kubedrill.capture.live.source import LiveCluster
from kubedrill.cluster.kube import Kube, contexts
from kubedrill.formats.captured import Capture
from kubedrill.formats.documents import suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.snapshot import NANO


@dataclass(frozen=True)
class CaptureRequest:
    """The options of `kubedrill capture`. `start` and `end` are its --from and --to."""

    namespace: str
    asked_at: float  # `since` counts back from this moment.
    context: str | None = None
    since: str | None = None
    prometheus: str | None = None
    start: str | None = None
    end: str | None = None
    timezone: str | None = None
    logs: Sequence[Path] = ()
    alerts: Sequence[Path] = ()
    metrics: Sequence[Path] = ()
    traces: Sequence[Path] = ()
    before: Sequence[Path] = ()
    after: Sequence[Path] = ()
    attach: Sequence[Path] = ()
    complete: bool = False
    redact: Sequence[str] = ()
    no_redact: bool = False
    bundle: Sequence[Path] = ()


def capture(request: CaptureRequest, out: Path, report: Reporter) -> Capture:
    if not re.fullmatch(r"[a-z\d-]+", namespace := request.namespace.strip().lower()):
        raise BadInput(f"{namespace!r} is not the name of a namespace")
    if request.redact and request.no_redact:
        raise BadInput("--redact and --no-redact contradict each other")
    patterns = None if request.no_redact else list(map(_pattern, request.redact))
    with ExitStack() as stack:
        is_live = request.context is not None
        source, scope = _live(request, namespace) if is_live else _exported(request, namespace, stack)
        record = own.capture(source, scope, out, patterns)
    for note in record.notes:
        report(f"note: {note}", "warning")
    hidden = ", ".join(f"{kind} ({count:,})" for kind, count in (record.hidden or {}).items())
    report(f"hidden: {hidden or 'nothing'}")
    return record


def _live(request: CaptureRequest, namespace: str) -> tuple[own.Source, own.Scope]:
    names = ("bundle", "logs", "alerts", "metrics", "before", "after", "timezone", "complete")
    past = {"from": request.start, "to": request.end} | {name: getattr(request, name) for name in names}
    if given := [name for name, value in past.items() if value]:
        raise BadInput(f"--{given[0]} is for exported files, and does not go with --context")
    opening = int((request.asked_at - _seconds(request.since or "30m")) * NANO)
    if (context := str(request.context).strip()) not in contexts():
        raise BadInput(f"your kubeconfig has no context {context!r}.{suggestion(context, contexts())}")
    prometheus = Prometheus(request.prometheus) if request.prometheus else None
    source = LiveCluster(Kube(context=context), prometheus, request.traces, request.attach)
    return source, own.Scope(namespace, opening, time.time_ns(), ("before --since", "later than the capture"))


def _exported(request: CaptureRequest, namespace: str, stack: ExitStack) -> tuple[own.Source, own.Scope]:
    if request.since or request.prometheus:
        raise BadInput("--since and --prometheus go with --context NAME: your current one is never assumed")
    if not (request.start and request.end):
        raise BadInput("give --context NAME to read a cluster, or --from and --to with exported files")
    clock = Clock.of(request.timezone)
    scope = own.Scope(namespace, _time(clock, request.start, "--from"), _time(clock, request.end, "--to"))
    if scope.start >= scope.end:
        raise BadInput("--from must be earlier than --to")
    files = {
        name: getattr(request, name) for name in ("logs", "alerts", "metrics", "traces", "before", "after")
    }
    if not (request.bundle or any(files.values())):
        raise BadInput(
            "name what to read, with --bundle, --logs, --alerts, --metrics, --traces, --before or --after"
        )
    if request.complete and not (request.before and request.after):
        raise BadInput("--complete needs both --before and --after")
    bundles = {path: stack.enter_context(unpacked(path)) for path in dict.fromkeys(request.bundle)}
    source = Exports(
        clock=clock, complete=request.complete, attachments=request.attach, bundles=bundles, **files
    )
    return source, scope


def _seconds(text: str) -> int:
    spelled = re.fullmatch(r"(?:(\d{1,3})h)?(?:(\d{1,5})m)?(?:(\d{1,6})s)?", text.replace(" ", "").lower())
    hours, minutes, seconds = map(int, spelled.groups("0")) if spelled else (0, 0, 0)
    if not (total := hours * 3600 + minutes * 60 + seconds):
        raise BadInput(f"--since is a time such as 90s, 30m or 1h30m, and {text!r} is not")
    return total


def _time(clock: Clock, text: str, option: str) -> int:
    try:
        return clock.read(text, option)
    except ValueError as error:
        raise BadInput(f"{option}: {error}") from error


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise BadInput(f"--redact {text} is not a regular expression: {error}") from error
