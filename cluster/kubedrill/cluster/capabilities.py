"""Finds out by experiment what a cluster can do. An API that accepts a NetworkPolicy may well ignore it."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from kubedrill.cluster import manifests
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.site import NAMESPACE
from kubedrill.cluster.waiting import stretched, ticks
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.scenario import Need

_VOLUME_SECONDS = 120
_NODE_SECONDS = 60


def unmet(kube: Kube, registry: str) -> dict[Need, str]:
    """The needs that the cluster does not meet, each with what was seen."""
    probe = _Probe(kube, registry)
    with ThreadPoolExecutor(1) as pool:
        try:
            volumes = pool.submit(probe.volumes)
            found = probe.network()
            found["volumes"] = volumes.result()
        finally:
            probe.remove()
    return {need: reason for need, reason in found.items() if reason}


class _Probe:
    def __init__(self, kube: Kube, registry: str) -> None:
        self._kube = kube
        self._registry = registry
        self._id = f"probe-{secrets.token_hex(3)}"

    def network(self) -> dict[Need, str | None]:
        self._create("server")
        address = self._await("server", "Running")["status"]["podIP"]
        self._create("client", address=address, apart=True)
        client = self._await("client", "Succeeded", "Failed", "Unschedulable")
        if _state(client) == "Unschedulable" and sum(map(_takes_pods, self._kube.items("Node"))) > 1:
            client = self._await("client", "Succeeded", "Failed", seconds=_NODE_SECONDS, or_last=True)
        nodes, part = None, "client"
        if _state(client) == "Unschedulable":
            nodes, part = "two pods could not be placed on two nodes", "neighbour"
            self._create(part, address=address, apart=False)
        client = self._await(part, "Succeeded", "Failed")
        if _state(client) == "Failed":
            raise KubedrillError(f"the cluster's network does not work: {_last_words(client)}")
        return {"several-nodes": nodes, "network-policy": _last_words(client)}

    def volumes(self) -> str | None:
        if not self._create("claim")[0]["spec"].get("storageClassName"):
            return "there is no default StorageClass"
        self._create("writer")
        writer = self._await("writer", "Succeeded", "Failed", seconds=_VOLUME_SECONDS, or_last=True)
        if _state(writer) == "Failed":
            return f"a pod that is not root could not write to a new claim: {_last_words(writer)}"
        return None if _state(writer) == "Succeeded" else f"a claim was not mounted in {_VOLUME_SECONDS} s"

    def remove(self) -> None:
        with suppress(ApiError):  # What ended the probe is the error to report.
            for kind in ("Pod", "NetworkPolicy", "PersistentVolumeClaim"):
                self._kube.delete_all(kind, NAMESPACE, f"probe={self._id}")

    def _create(self, part: str, **values: object) -> list[Json]:
        parts = manifests.render("probes.yaml", self._registry, id=self._id, part=part, **values)
        return [self._kube.create(manifest) for manifest in parts]

    def _await(
        self, part: str, *states: str, seconds: float = manifests.READY_SECONDS, or_last: bool = False
    ) -> Json:
        for _ in ticks(seconds := stretched(seconds), 0.3):
            if not (pod := self._kube.get("Pod", f"{self._id}-{part}", NAMESPACE)):
                raise KubedrillError("a pod that was probing the cluster was deleted")
            if _state(pod) in states:
                return pod
            waiting = [c["state"].get("waiting", {}) for c in pod["status"].get("containerStatuses", [])]
            if refusals := [w["message"] for w in waiting if w.get("reason") == "ImagePullBackOff"]:
                raise KubedrillError(f"the nodes cannot pull images from {self._registry}: {refusals[0]}")
        if or_last and pod:
            return pod
        raise KubedrillError(
            f"a pod did not run in {seconds:.0f} s{manifests.last_warnings(self._kube, NAMESPACE)}"
        )


def _takes_pods(node: Json) -> bool:
    """Now or soon. Kubernetes's own taints pass, as when a busy node has missed a heartbeat."""
    taints = [one["key"] for one in node["spec"].get("taints", []) if one["effect"] != "PreferNoSchedule"]
    return not node["spec"].get("unschedulable") and all(k.startswith("node.kubernetes.io/") for k in taints)


def _state(pod: Json) -> str:
    reasons = [condition.get("reason") for condition in pod["status"].get("conditions", [])]
    return "Unschedulable" if "Unschedulable" in reasons else str(pod["status"]["phase"])


def _last_words(pod: Json) -> str:
    ended = [c["state"].get("terminated", {}) for c in pod["status"].get("containerStatuses", [])]
    return str(ended[0].get("message", "") if ended else pod["status"].get("message", "")).strip()
