"""An alert's labels, with the pod, container and node that a person would look up from them."""

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.provider import holds
from kubedrill.formats.documents import Json
from kubedrill.formats.runbook.alerts import STANDARD, WORKLOADS


def labels_for(alert: Json, kube: Kube, namespace: str) -> dict[str, str]:
    labels = dict(alert["labels"])
    if standard := STANDARD.get(labels["alertname"]):
        # Where these are not the alert's own, they are kube-state-metrics' pod and its container.
        for name in {"pod", "container"} - standard.labels:
            labels.pop(name, None)
    if pods := _pods(labels, kube, namespace):
        pod = max(pods, key=lambda pod: (not holds(pod), pod["metadata"]["creationTimestamp"]))
        found = {"pod": pod["metadata"]["name"], "container": _container(pod)}
        return found | ({"node": node} if (node := pod["spec"].get("nodeName")) else {}) | labels
    if standard and "node" in standard.labels:
        down = [one["metadata"]["name"] for one in kube.items("Node") if not holds(one)]
        return ({"node": down[0]} if down else {}) | labels
    return labels


def _pods(labels: dict[str, str], kube: Kube, namespace: str) -> list[Json]:
    pods = kube.items("Pod", namespace)
    if "pod" in labels:
        return [pod for pod in pods if pod["metadata"]["name"] == labels["pod"]]
    owners = {(kind, labels[label]) for label, kind in WORKLOADS.items() if label in labels}
    sets = kube.items("ReplicaSet", namespace)
    owners |= {("ReplicaSet", one["metadata"]["name"]) for one in sets if _owners(one) & owners}
    return [pod for pod in pods if _owners(pod) & owners and "deletionTimestamp" not in pod["metadata"]]


def _owners(item: Json) -> set[tuple[str, str]]:
    return {(owner["kind"], owner["name"]) for owner in item["metadata"].get("ownerReferences", [])}


def _container(pod: Json) -> str:
    status = pod.get("status", {})
    states = [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]
    return str(next((one for one in states if not one["ready"]), pod["spec"]["containers"][0])["name"])
