"""What kubectl and Prometheus showed at a played incident's capture, beyond ITBench's tables."""

import json
from collections.abc import Iterator

from kubedrill.capture.logs import line_row, printed_lines
from kubedrill.capture.recorder import Container, Recorder
from kubedrill.cluster import monitoring
from kubedrill.cluster.health import seconds
from kubedrill.cluster.kube import ApiError, Kube, service_path
from kubedrill.formats.cluster_record import ClusterRecord
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import NANO, Row

# A responder may read these. Controllers derive most of them, so their history would tell nothing new.
_UNWATCHED = {
    "Endpoints": ("v1", "endpoints"),
    "ReplicationController": ("v1", "replicationcontrollers"),
    "ControllerRevision": ("apps/v1", "controllerrevisions"),
    "Ingress": ("networking.k8s.io/v1", "ingresses"),
}
SHARED_RULES = ("symptoms", "kubernetes-apps")  # A team's own group of rules is named after its namespace.
_NODE_SERIES = '{__name__=~"node_cpu_usage_seconds_total|node_memory_working_set_bytes|kube_node_.+"}[1m]'


def cluster_record(recorder: Recorder, series: list[Json], start: int, end: int) -> ClusterRecord:
    kube, namespace = recorder.kube, recorder.monitor.namespace
    latest = {one.item["metadata"]["uid"]: one for one in recorder.events.copy() if one.at <= end}
    earlier = [one.item for one in latest.values() if one.at < start and one.type != "DELETED"]
    found = recorder.monitor.query(f'{{namespace="{namespace}",job!=""}}', time=f"{end / NANO:.3f}")
    present = {frozenset(one["metric"].items()) for one in found}
    return ClusterRecord(
        ended_series=[one["metric"] for one in series if frozenset(one["metric"].items()) not in present],
        objects=[
            item for item in (*earlier, *_unwatched(kube, namespace, end)) if _is_clean(json.dumps(item))
        ],
        rules=_rules(kube, namespace),
        node_series=recorder.monitor.query(_NODE_SERIES, time=f"{end / NANO:.3f}"),
    )


def output_rows(recorder: Recorder, logs: dict[Container, set[bytes]], start: int, end: int) -> list[Row]:
    """Of the pods that exist at the end, since kubectl can ask for no other's."""
    pods = [one for one in recorder.objects.copy() if one.item["kind"] == "Pod" and one.at <= end]
    last_seen = {one.item["metadata"]["name"]: one.type for one in pods}
    return [
        {**line_row(at, container, recorder.monitor.namespace, {"message": ""}), "Body": text}
        for container, lines in sorted(logs.items())
        if last_seen.get(container.pod, "DELETED") != "DELETED"
        for at, text in sorted(printed_lines(lines))
        if start <= at <= end or (at < start and _is_clean(text))
    ]


def _is_clean(text: str) -> bool:
    """A program may print where it was built as it starts. That is no reason to refuse its incident."""
    return "kubedrill" not in text.lower()


def _unwatched(kube: Kube, namespace: str, end: int) -> Iterator[Json]:
    """Those that have not been written since the end."""
    for kind, (version, plural) in _UNWATCHED.items():
        try:
            listed = kube.call(
                "GET", f"/api{'s' * ('/' in version)}/{version}/namespaces/{namespace}/{plural}"
            )
        except ApiError as error:
            if error.status != 403:  # An operator that was installed in the cluster may lack the right.
                raise
            continue
        for item in listed["items"]:
            metadata = item["metadata"]
            written = [
                metadata["creationTimestamp"],
                *(one["time"] for one in metadata.get("managedFields", []) if "time" in one),
            ]
            if seconds(max(written)) <= end / NANO:
                yield {"apiVersion": version, "kind": kind} | item


def _rules(kube: Kube, namespace: str) -> list[Json]:
    """Without their alerts, which are of all namespaces, and without the rule that watches monitoring."""
    groups = kube.call("GET", service_path(monitoring.NAMESPACE, "prometheus", "/api/v1/rules"))["data"][
        "groups"
    ]
    return [
        group
        | {
            "rules": [
                {name: value for name, value in rule.items() if name not in ("alerts", "state")}
                for rule in group["rules"]
                if rule.get("labels", {}).get("severity") != "harness" and _is_clean(json.dumps(rule))
            ]
        }
        for group in groups
        if group["name"] in (*SHARED_RULES, namespace)
    ]
