"""Objects and fields that a cluster has and a snapshot only implies."""

import uuid
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.logs import LogSource
from kubedrill.serving.kubernetes_api.resources import SCALED

_SERVICE = "kubernetes.io/service-name"
_SLICED_BY = "endpointslice.kubernetes.io/managed-by"
# What the API server fills in, and without which `kubectl describe` crashes or a client library refuses.
_DEFAULTS: dict[str, Json] = {kind: {"replicas": 1} for kind in SCALED} | {"CronJob": {"suspend": False}}
# The names in events.k8s.io of the core group's fields.
EVENT_FIELDS = {
    "involvedObject": "regarding",
    "message": "note",
    "source": "deprecatedSource",
    "firstTimestamp": "deprecatedFirstTimestamp",
    "lastTimestamp": "deprecatedLastTimestamp",
    "count": "deprecatedCount",
    "reportingComponent": "reportingController",
}


def completed(objects: list[Json], namespace: str, writers: list[LogSource]) -> list[Json]:
    """`writers` are the sources of logs, but for pods that are known to have been deleted."""
    objects = [_as_stored(item) for item in objects]
    kinds: dict[str, list[Json]] = defaultdict(list)
    for item in objects:
        kinds[item["kind"]].append(item)
    names = {pod["metadata"]["name"] for pod in kinds["Pod"]}
    unknown = [one for one in writers if one.pod not in names and not any(map(one.is_of, kinds["Pod"]))]
    more = list(_stand_ins(unknown, namespace, kinds))
    names = {namespace, *filter(None, (at(item, "metadata.namespace") for item in (*objects, *more)))}
    more += [_manifest("Namespace", {"name": name}, status={"phase": "Active"}) for name in names]
    more += _endpoints(kinds["EndpointSlice"])
    events = [_of_events_group(event) for event in kinds["Event"] if event["apiVersion"] == "v1"]
    return [*map(_as_stored, more), *events, *objects]  # Of two with one name, the later one is served.


def _manifest(kind: str, metadata: Json, **fields: object) -> Json:
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}


def _as_stored(item: Json) -> Json:
    kind, metadata = item["kind"], item["metadata"]
    uid = uuid.uuid5(uuid.NAMESPACE_URL, f"{metadata.get('namespace')}/{kind}/{metadata['name']}")
    item = {"apiVersion": KINDS[kind].api_version if kind in KINDS else "v1"} | item
    item["metadata"] = {"uid": str(uid), "resourceVersion": "1"} | metadata
    if kind in _DEFAULTS:
        item["spec"] = _DEFAULTS[kind] | at(item, "spec", {})
    # Clients decode these, and a placeholder of the redaction is no base64.
    if field := {"Secret": "data", "ConfigMap": "binaryData"}.get(kind):
        for name, value in at(item, field, {}).items():
            item[field][name] = b64encode(value.encode()).decode() if str(value).startswith("<") else value
    return item


def _of_events_group(event: Json) -> Json:
    renamed = {EVENT_FIELDS.get(name, name): value for name, value in event.items() if value != ""}
    return renamed | {"apiVersion": "events.k8s.io/v1"}


def _endpoints(slices: list[Json]) -> Iterator[Json]:
    """The older form of what a Service's EndpointSlices say."""
    by_service: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for one in slices:
        if service := at(one, "metadata.labels", {}).get(_SERVICE):
            by_service[at(one, "metadata.namespace"), service].append(one)
    for (namespace, name), own in by_service.items():
        first = min((one["metadata"] for one in own), key=lambda one: one.get("creationTimestamp") or "")
        labels = {key: value for key, value in first["labels"].items() if key not in (_SERVICE, _SLICED_BY)}
        labels["endpoints.kubernetes.io/managed-by"] = "endpoint-controller"
        metadata = {"name": name, "namespace": namespace, "labels": labels}
        metadata["creationTimestamp"] = first.get("creationTimestamp")
        subsets = list(filter(None, map(_subset, own)))
        yield _manifest("Endpoints", metadata, **({"subsets": subsets} if subsets else {}))


def _subset(one: Json) -> Json:
    subset: Json = {}
    for endpoint in sorted(at(one, "endpoints", []), key=lambda endpoint: endpoint["addresses"]):
        ready = at(endpoint, "conditions.ready", True)
        if ready or not at(endpoint, "conditions.terminating"):
            address = {
                name: endpoint[name] for name in ("hostname", "nodeName", "targetRef") if name in endpoint
            }
            listed = subset.setdefault("addresses" if ready else "notReadyAddresses", [])
            listed.append({"ip": endpoint["addresses"][0]} | address)
    ports = [{name: value for name, value in port.items() if value} for port in at(one, "ports", [])]
    return subset and subset | ({"ports": ports} if ports else {})


def _stand_ins(sources: list[LogSource], default: str, kinds: dict[str, list[Json]]) -> Iterator[Json]:
    """kubectl reads a log only through a Pod, and a team may have exported a log without its Pod."""
    workloads = {
        item["metadata"]["name"]: item
        for kind in ("Deployment", "StatefulSet", "DaemonSet")
        for item in kinds[kind]
    }
    pods: dict[tuple[str, str], Json] = {}
    for source in sources:
        namespace, name = source.namespace or default, source.pod or source.service or "unnamed"
        labels = at(workloads.get(source.service), "spec.template.metadata.labels", {})
        metadata = {
            "name": name,
            "namespace": namespace,
            "labels": ({"app": source.service} if source.service else {}) | labels,
            "annotations": {"note": "Only the log of this pod was kept. Its spec and status are not known."},
        }
        empty = _manifest("Pod", metadata, spec={"containers": []}, status={"phase": "Unknown"})
        containers = pods.setdefault((namespace, name), empty)["spec"]["containers"]
        container = {"name": source.container or source.service or "unnamed"}
        containers += [] if container in containers else [container]
    yield from pods.values()
