"""A live incident that has paged, as a responder is given it: with a way in, and under observation."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from kubedrill.agent.live import KUBECONFIG_FILE, write_home
from kubedrill.apps.profile import profile_of
from kubedrill.cluster.health import seconds
from kubedrill.cluster.images.catalogue import reference, relocated
from kubedrill.cluster.monitoring import Monitor
from kubedrill.cluster.testbed import Testbed
from kubedrill.drills import access, inventory, named_cluster, prometheus_proxy
from kubedrill.drills.api_view import ApiView
from kubedrill.drills.bookkeeper import Bookkeeper
from kubedrill.drills.calls import CallLog
from kubedrill.drills.health_monitor import HealthMonitor
from kubedrill.drills.interference import Interference
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.plan import Plan
from kubedrill.formats.snapshot import HANDBOOK
from kubedrill.planning.draws import Draw
from kubedrill.scoring.records import PlayedWindow


@dataclass(frozen=True)
class PagedIncident:
    """What playing the incident up to its page has left."""

    draw: Draw
    monitor: Monitor
    alerts: list[Json]
    window: PlayedWindow
    snapshot: Path  # Up to the page. It is for the report, and no responder sees it.
    data_before: str  # What the application's data check printed before the fault.
    refused_pods: set[str]  # The unsound ones that admission refused, both before the fault and at the page.
    bookkeeper: Bookkeeper


@dataclass(frozen=True)
class Session:
    testbed: Testbed
    incident: PagedIncident
    progress: Callable[[str], None]  # For the grader, which may have to wait.
    read_only: bool
    alerts: list[Json]  # The page. The first to have begun comes first.
    paged: float
    home: Path  # What a responder is given: its kubeconfig, the page and the handbook.
    ports: tuple[int, int]  # Of the proxies to the API and to Prometheus.
    log: CallLog
    interference: Interference
    health: HealthMonitor
    before: inventory.Inventory
    lock_out: Callable[[], None]

    @property
    def plan(self) -> Plan:
        return self.incident.draw.plan

    @property
    def is_shift(self) -> bool:
        return bool(self.plan.expert and not self.plan.expert.responses)

    @property
    def handbook(self) -> Path | None:
        return file if (file := self.home / HANDBOOK).exists() else None

    @property
    def variables(self) -> dict[str, str]:
        return {
            "NAMESPACE": self.plan.namespace,
            "PROMETHEUS_URL": f"http://127.0.0.1:{self.ports[1]}",
            "TOOLBOX_IMAGE": relocated(reference("infra/toolbox"), self.testbed.site.registry),
        }


@contextmanager
def open_session(
    incident: PagedIncident, testbed: Testbed, progress: Callable[[str], None], *, read_only: bool
) -> Iterator[Session]:
    from kubedrill.drills import api_proxy  # The operator's image lacks its libraries, and holds no drill.

    kube, plan = testbed.kube, incident.draw.plan
    alerts = sorted(incident.alerts, key=lambda alert: seconds(alert["activeAt"]))
    with (
        paths.temporary() as folder,
        access.granted(testbed, plan, read_only=read_only) as token,
        HealthMonitor(incident.monitor) as health,
        ExitStack() as proxies,
    ):
        log, interference = CallLog(kube, plan), Interference()
        view = ApiView(kube, plan.namespace, plan.cluster_object_names())
        kubeconfig = proxies.enter_context(
            api_proxy.opened(kube, token, plan.namespace, view, log, interference)
        )
        prometheus = proxies.enter_context(prometheus_proxy.opened(kube, plan.namespace, interference))
        (home := folder / "home").mkdir()
        write_home(home, kubeconfig, alerts)
        if handbook := profile_of(plan).handbook:
            shutil.copyfile(handbook, home / HANDBOOK).chmod(0o644)
        if testbed.site.named:
            named_cluster.require_reachable(home / KUBECONFIG_FILE)
            log.calls.clear()
        yield Session(
            testbed=testbed,
            incident=incident,
            progress=progress,
            read_only=read_only,
            alerts=alerts,
            home=home,
            ports=(urlsplit(kubeconfig["clusters"][0]["cluster"]["server"]).port or 0, prometheus),
            log=log,
            interference=interference,
            health=health,
            before=inventory.take(kube, plan),
            lock_out=proxies.close,
            paged=time.time(),
        )
