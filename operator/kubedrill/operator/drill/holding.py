"""Plays an incident up to its page, and holds it there with a way in."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from kubedrill.agent.live import KUBECONFIG_FILE
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.site import Site
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import Part
from kubedrill.formats.plan import Plan
from kubedrill.formats.snapshot import NANO
from kubedrill.operator import pacing
from kubedrill.operator.capture.played import write_snapshot
from kubedrill.operator.capture.recorder import Recorder
from kubedrill.operator.certificate.experimental import broken, healthy
from kubedrill.operator.deployment import deployed
from kubedrill.operator.drill import access, door, inventory, window
from kubedrill.operator.drill.calls import CallLog
from kubedrill.operator.drill.keepsake import keepsake
from kubedrill.operator.drill.pulse import Pulse
from kubedrill.operator.experiment import Experiment
from kubedrill.operator.monitoring import Monitor
from kubedrill.operator.observation import seconds

# A page that lasts as long is no blip of a trigger's.
_PAGING_SECONDS = 8


class Starved(KubedrillError):
    """The machine was too busy for what happened to say anything of the scenario or of the responder."""


@dataclass(frozen=True)
class Venue:
    kube: Kube
    site: Site
    stop: threading.Event
    progress: Callable[[str], None]


@dataclass(frozen=True)
class Held:
    venue: Venue
    plan: Plan
    monitor: Monitor
    alerts: list[Json]  # The first to have begun comes first.
    broke: float
    paged: float
    snapshot: Path  # Up to the page. It is for the report, and no responder sees it.
    home: Path  # What a responder is given: its kubeconfig and the page.
    ports: tuple[int, int]  # Of the door and of Prometheus.
    read_only: bool
    log: CallLog
    pulse: Pulse
    before: inventory.Inventory
    keepsake: str
    lock_out: Callable[[], None]

    @property
    def variables(self) -> dict[str, str]:
        return {"NAMESPACE": self.plan.namespace, "PROMETHEUS_URL": f"http://127.0.0.1:{self.ports[1]}"}


@contextmanager
def held(plan: Plan, venue: Venue, *, read_only: bool = False) -> Iterator[Held]:
    """The plan has its estate."""
    kube, site, stop = venue.kube, venue.site, venue.stop

    def require(part: Part) -> Json:
        if not part.passed:
            failure = Starved if pacing.starved(site) else KubedrillError
            raise failure(f"the incident did not come about: {part.finding}")
        return part.observations

    with ExitStack() as cleanup:
        folder = cleanup.enter_context(paths.temporary())
        venue.progress(f"starting {plan.title}")
        monitor = cleanup.enter_context(deployed(kube, site.registry, plan, pacing.pace(site), stop))
        experiment = Experiment(plan, kube, site.registry, stop)
        experiment.play("earlier")
        with Recorder(kube, monitor, cluster_wide=True) as recorder:
            start = seconds(require(healthy(experiment, recorder))["from"])
            kept, broke = keepsake(kube, plan), time.time()
            venue.progress("waiting for a page")
            for stage in ("fault", "exposure", "alerted"):
                experiment.play(stage)
            alerts = require(broken(monitor, plan, broke, _PAGING_SECONDS, stop))["alerts"]
            write_snapshot(
                folder / "snapshot", recorder, int(start * NANO), recorder.sample_alerts(), own=bool(plan.app)
            )
        alerts.sort(key=lambda alert: seconds(alert["activeAt"]))

        log, ways = CallLog(kube, plan), cleanup.enter_context(ExitStack())
        token = cleanup.enter_context(access.granted(kube, plan, stop, read_only=read_only))
        kubeconfig = ways.enter_context(door.opened(kube, token, plan.namespace, log))
        prometheus = ways.enter_context(window.opened(kube, plan.namespace))
        cleanup.callback(ways.close)
        (home := folder / "home").mkdir()
        for name, text in (
            (KUBECONFIG_FILE, yaml.safe_dump(kubeconfig)),
            ("page.json", json.dumps(alerts, indent=2)),
        ):
            (home / name).write_text(text, encoding="utf-8")
            (home / name).chmod(0o644)  # For the sandbox's user. The folder around it is closed.
        yield Held(
            venue=venue,
            plan=plan,
            monitor=monitor,
            alerts=alerts,
            broke=broke,
            snapshot=folder / "snapshot",
            home=home,
            ports=(urlsplit(kubeconfig["clusters"][0]["cluster"]["server"]).port or 0, prometheus),
            read_only=read_only,
            log=log,
            pulse=cleanup.enter_context(Pulse(monitor)),
            before=inventory.take(kube, plan),
            keepsake=kept,
            lock_out=ways.close,
            paged=time.time(),
        )
