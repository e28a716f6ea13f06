"""Serves one snapshot: the Kubernetes API and Prometheus, each on a port of the loopback."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kubedrill.cluster import loopback_access, tools
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.serving.clock import ShiftedClock
from kubedrill.serving.kubernetes_api.api import SnapshotApi
from kubedrill.serving.kubernetes_api.implied import completed
from kubedrill.serving.kubernetes_api.logs import LogStore
from kubedrill.serving.kubernetes_api.store import ObjectStore
from kubedrill.serving.kubernetes_api.usage import usage_objects
from kubedrill.serving.loopback import listening
from kubedrill.serving.metrics import prometheus
from kubedrill.serving.metrics.alerts import AlertHistory
from kubedrill.serving.metrics.queries import QueryApi
from kubedrill.serving.metrics.series import read_series
from kubedrill.serving.reading import FinalState, final_state, readable


@dataclass(frozen=True)
class ServedSnapshot:
    kubeconfig: Json
    namespace: str
    ports: tuple[int, int]  # Of the Kubernetes API and of Prometheus.
    page: list[Json]  # The alerts that paged. The first to have begun comes first.
    clock: ShiftedClock

    @property
    def prometheus_url(self) -> str:
        return f"http://127.0.0.1:{self.ports[1]}"

    @property
    def variables(self) -> dict[str, str]:
        return {"NAMESPACE": self.namespace, "PROMETHEUS_URL": self.prometheus_url}


@contextmanager
def serve_snapshot(snapshot: Path, progress: tools.Progress) -> Iterator[ServedSnapshot]:
    """Both servers answer within the block. It only reads `snapshot`."""
    program = prometheus.program(progress)
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(paths.temporary())
        database = cleanup.enter_context(prometheus.running(program, folder))  # It starts while we read.
        state = final_state(snapshot)
        clock = ShiftedClock.ending(state.end, time.time())
        logs = cleanup.enter_context(closing(LogStore(snapshot, folder / "logs", clock)))
        series, types = read_series(snapshot, state.record, clock)
        with readable(snapshot):
            namespace, alerts = _namespace(state), AlertHistory(state, clock)
            objects = [json.loads(clock.text(json.dumps(item))) for item in state.objects]
            writers = [one for one in logs.writers() if one.pod not in state.deleted_pods]
            objects = completed(objects, namespace, writers)
            store = ObjectStore([*objects, *usage_objects(objects, series)])
        database.load([*series, *alerts.series()])
        del state, series
        tls, authority = loopback_access.certified()
        api = SnapshotApi(store, logs, namespace)
        ports = (
            cleanup.enter_context(listening(api.answer, tls)),
            cleanup.enter_context(listening(QueryApi(database, alerts, types, clock).answer)),
        )
        kubeconfig = loopback_access.kubeconfig(ports[0], authority, api.token, namespace)
        logs.index_in_background()
        yield ServedSnapshot(kubeconfig, namespace, ports, alerts.page(), clock)


def _namespace(state: FinalState) -> str:
    """ITBench's snapshots hold several. The application's is the one with the most alerts, or objects."""
    alerted = Counter(alert["labels"].get("namespace") for _, alerts in state.alerts[-1:] for alert in alerts)
    held = Counter(item["metadata"].get("namespace") for item in state.objects)
    named = [item["metadata"]["name"] for item in state.objects if item["kind"] == "Namespace"]
    names = [name for name in held if name] or named or [name for name in alerted if name]
    return str(max(names, key=lambda name: (alerted[name], held[name]), default="default"))
