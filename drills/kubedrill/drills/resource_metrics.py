"""metrics-server's API, for `kubectl top`. Its figures are the kubelets', as Prometheus has scraped them."""

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.monitoring import Monitor
from kubedrill.serving.kubernetes_api import listing
from kubedrill.serving.kubernetes_api.resources import METRICS, built_in, discovery
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal, no_such_path
from kubedrill.serving.kubernetes_api.store import ObjectStore
from kubedrill.serving.kubernetes_api.usage import usage_objects
from kubedrill.serving.loopback import HttpReply, HttpRequest
from kubedrill.serving.metrics.series import SampledSeries

RESOURCES = [built_in()[METRICS, kind] for kind in ("NodeMetrics", "PodMetrics")]
METRICS_GROUP = RESOURCES[0].group


def answer(kube: Kube, namespace: str, request: HttpRequest) -> HttpReply:
    """Raises ApiRefusal."""
    if document := discovery(RESOURCES).get(request.path):
        return HttpReply.of(document)
    nodes, pods = RESOURCES
    match request.path.removeprefix(f"/apis/{METRICS}/").split("/"):
        case ["nodes", *names] if len(names) < 2:
            resource, scope = nodes, ""
        case ["pods"]:
            resource, scope, names = pods, namespace, []
        case ["namespaces", scope, "pods", *names] if len(names) < 2:
            resource = pods
        case _:
            raise no_such_path()
    if request.method != "GET" or request.flag("watch"):
        raise ApiRefusal(405, "the server does not allow this method on the requested resource")
    if scope not in ("", namespace):
        raise ApiRefusal(403, f'{pods.qualified} is forbidden in the namespace "{scope}"')
    measured = kube.items("Pod", namespace) if scope else kube.items("Node")
    store = ObjectStore(usage_objects(measured, _recent_series(Monitor(kube, namespace))))
    if names:
        return HttpReply.of(listing.one(request, resource, store.get(resource, scope, names[0])))
    return listing.many(request, resource, store.items(resource, scope), "")


def _recent_series(monitor: Monitor) -> list[SampledSeries]:
    names = "(container|node)_(cpu_usage_seconds_total|memory_working_set_bytes)"
    found = []
    for one in monitor.query(f'{{__name__=~"{names}",job="kubelet",namespace=~"{monitor.namespace}|"}}[2m]'):
        found.append(series := SampledSeries(one["metric"]))
        for at, value in one["values"]:
            series.add(round(at * 1000), float(value))
    return found
