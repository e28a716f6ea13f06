"""Installs monitoring and the users' traffic, and asks them about one incident's namespace."""

import math
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kubedrill.cluster import manifests, ownership, site
from kubedrill.cluster.kube import ApiError, Kube, service_path
from kubedrill.cluster.provider import holds
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.expert import Wave

NAMESPACE = "shop-monitoring"
_CLOCK_TOLERANCE = 1
# Services send their spans every two seconds, and Prometheus scrapes every second.
REPORTING_LAG = 2.5


def install(kube: Kube, registry: str, *, pinned: bool) -> None:
    ownership.install(kube, manifests.render("monitoring/monitoring.yaml", registry, pinned=pinned))


def await_ready(kube: Kube, stop: threading.Event | None = None) -> None:
    for namespace in (NAMESPACE, site.NAMESPACE):
        manifests.await_ready(kube, namespace, stop)
    probe = Monitor(kube, NAMESPACE)

    def unreachable() -> str | None:
        """A ready pod's Service can be reached a moment later."""
        try:
            probe.spans()
            probe.stop_traffic()
            asked, (theirs, _), answered = time.time(), probe.query("time()"), time.time()
        except ApiError as error:
            return str(error)
        # Windows are cut by our clock from records that bear the cluster's.
        skew = max(asked - theirs, theirs - answered)
        return (
            f"the cluster's clock is {skew:.1f} s off this one: set both" if skew > _CLOCK_TOLERANCE else None
        )

    until_clear(unreachable, 30, stop)


def paging(alerts: list[Json]) -> list[Json]:
    return [alert for alert in alerts if alert["labels"].get("severity") == "page"]


def is_scraped(pod_metadata: Json) -> bool:
    notes = pod_metadata.get("annotations", {})
    return notes.get("prometheus.io/scrape") == "true" and "prometheus.io/port" in notes


class Monitor:
    def __init__(self, kube: Kube, namespace: str) -> None:
        self._kube = kube
        self.namespace = namespace
        self._spans = service_path(NAMESPACE, "otel-collector", f"/spans/{namespace}")
        self._crowd = service_path(site.NAMESPACE, "traffic", f"/crowds/{namespace}")

    def alerts(self) -> list[Json]:
        """Pending and firing alerts, as Prometheus gives them."""
        alerts = self._prometheus("alerts")["alerts"]
        if any(
            alert["labels"].get("severity") == "harness" and alert["state"] == "firing" for alert in alerts
        ):
            raise KubedrillError(f"monitoring is down, so nothing can be proven: see the pods in {NAMESPACE}")
        return [alert for alert in alerts if alert["labels"].get("namespace") == self.namespace]

    def pages(self) -> list[Json]:
        return paging(self.alerts())

    def query(self, expression: str, **options: str) -> list[Any]:
        return list(self._prometheus("query", query=expression, **options)["result"])

    def samples(self, start: float, end: float) -> list[Json]:
        """Every sample that was scraped. What rules derived from them is left out."""
        series = f'{{namespace="{self.namespace}",job!=""}}'
        return self.query(f"{series}[{math.floor((end - start) * 1000)}ms]", time=f"{end:.3f}")

    def metric_types(self) -> dict[str, str]:
        return {name: entries[0]["type"] for name, entries in self._prometheus("metadata").items()}

    def unscraped(self, more_metrics: Iterable[str] = ()) -> str | None:
        """What Prometheus does not see yet. Until it sees everything, its silence means nothing."""
        pods = [pod["metadata"] for pod in self._kube.items("Pod", self.namespace) if holds(pod, "Ready")]
        wanted = {pod["name"] for pod in pods if is_scraped(pod)}
        missing = wanted - {
            series["metric"]["pod"] for series in self.query(f'up{{namespace="{self.namespace}"}} == 1')
        }
        if missing:
            return f"Prometheus does not scrape {', '.join(sorted(missing))}"
        for metric in ("container_memory_working_set_bytes", *more_metrics):
            if not self.query(f'count({metric}{{namespace="{self.namespace}"}})'):
                return f"Prometheus has no {metric} for {self.namespace}"
        return None

    def has_rules(self) -> bool:
        """Whether the namespace has a group of its own."""
        return any(group["name"] == self.namespace for group in self._prometheus("rules")["groups"])

    def spans(self) -> bytes:
        return self._kube.read("GET", self._spans)

    @contextmanager
    def users(self, traffic: Json) -> Iterator[None]:
        self._kube.call("PUT", self._crowd, body=traffic)
        try:
            yield
        finally:
            self.dismiss()

    def dismiss(self) -> None:
        """Ends the traffic and drops the spans. Monitoring that has gone down holds neither."""
        with suppress(ApiError):
            self.stop_traffic()
            self._kube.call("DELETE", self._spans)

    def stop_traffic(self) -> None:
        self._kube.call("DELETE", self._crowd)

    def requests(self, since: float) -> Json:
        """How users' requests that ended since then have fared: succeeded, failed and last_failure."""
        return self._kube.call("GET", self._crowd, {"since": repr(since)})

    def ledger(self, after: int) -> list[Json]:
        """What each customer was told, in the order in which they left, but for the first so many."""
        return list(self._kube.call("GET", f"{self._crowd}/ledger", {"after": str(after)})["customers"])

    def send_waves(self, waves: Iterable[Wave]) -> None:
        """It does not wait for their users."""
        for wave in waves:
            steps = [step.model_dump(exclude_defaults=True) for step in wave.journey]
            self._kube.call("POST", f"{self._crowd}/waves", body=wave.model_dump() | {"journey": steps})

    def _prometheus(self, endpoint: str, **query: str) -> Any:
        return self._kube.call("GET", service_path(NAMESPACE, "prometheus", f"/api/v1/{endpoint}"), query)[
            "data"
        ]
