"""Gets a cluster ready for some plans, and says how their resources fare."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kubedrill.cluster import providers
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.provider import Provider
from kubedrill.formats.documents import load
from kubedrill.formats.progress import Level, Reporter
from kubedrill.formats.trial import TRIAL_FILE, Trial
from kubedrill.operator.batch import Update
from kubedrill.operator.hosting import load_applications
from kubedrill.operator.installation import prepare
from kubedrill.operator.sweeping import sweep
from kubedrill.planning.draws import Draw
from kubedrill.planning.scope import require_allowed
from kubedrill.workflows.outcomes import Ending, Outcome

_LEVELS: dict[str, Level] = {
    "Certified": "success",
    "Skipped": "warning",
    "Refused": "error",
    "Failed": "error",
}
_ENDINGS: dict[str, Ending] = {
    "Certified": "certified",
    "Refused": "refused",
    "Skipped": "skipped",
    "Graded": "scored",
    "Scored": "scored",
    "Failed": "failed",
}


def provider_for(options: ClusterOptions, draws: Sequence[Draw]) -> Provider:
    """One that can be used on this machine, and on which these plans are allowed."""
    isolated = providers.choose(options).name in providers.ISOLATED
    for draw in draws:
        require_allowed(draw.scenario, draw.plan, cluster_wide=options.cluster_wide, isolated=isolated)
    return providers.usable(options)


@contextmanager
def connected(provider: Provider, report: Reporter, draws: Sequence[Draw] = ()) -> Iterator[Kube]:
    """A cluster that is prepared for these. One that is made for this block ends with it."""
    if kept := provider.kept():
        report(f"Using the {kept.provider} cluster from `cluster up`")
    cluster = kept or provider.start(keep=False, progress=report)
    try:
        kube = cluster.connect()
        prepare(kube, cluster, report)
        sweep(kube, report)
        load_applications(kube, (draw.plan for draw in draws))
        yield kube
    finally:
        if cluster.is_ours and not kept:
            try:
                report("Stopping the cluster")
            finally:  # The caller's callback may be what is raising.
                provider.stop(cluster)


def tell(report: Reporter, update: Update) -> None:
    if not update.is_routine:
        report(
            f"{update.draw.label}: {update.phase.lower()}, {update.message}",
            _LEVELS.get(update.phase, "info"),
        )


def outcome_of(update: Update, out: Path) -> Outcome:
    """Of a resource that has ended."""
    status = _ENDINGS[update.phase]
    folder = out / update.status["folder"] if "folder" in update.status else None
    trial = load(Trial, folder / TRIAL_FILE) if folder and status == "scored" else None
    return Outcome(update.draw.scenario, update.draw.seed, status, update.message, folder, trial)
