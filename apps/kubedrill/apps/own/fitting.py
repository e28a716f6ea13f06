"""Fits a team's objects to a cluster that is not theirs, and says what that took."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS, LAST_APPLIED, NAMESPACED, canonical_kind
from kubedrill.formats.errors import BadInput
from kubedrill.formats.notes import Notes

_NOT_DEPLOYED = ("EndpointSlice", "Pod", "ReplicaSet")  # Controllers make these.
_SCALED = ("Deployment", "ReplicationController", "StatefulSet")
# They choose a controller, or name what only the team's own has.
_OF_THEIR_CONTROLLER = ("kubernetes.io/ingress.class", "traefik.ingress.kubernetes.io/")
_OF_THEIR_NODES = (
    "affinity",
    "imagePullSecrets",
    "nodeName",
    "nodeSelector",
    "priorityClassName",
    "runtimeClassName",
    "schedulerName",
    "topologySpreadConstraints",
)
_OF_A_SERVICE = ("selector", "ports", "sessionAffinity", "publishNotReadyAddresses", "externalName")
# The API drops these when they are empty, and a later patch would not find them.
_MAPPINGS = ("annotations", "data", "labels", "limits", "matchLabels", "requests")
_ON_THE_HOST = ("hostIPC", "hostNetwork", "hostPID", "hostPath", "hostPort", "privileged")


def fitted(item: Json, notes: Notes) -> Json | None:
    """None if it is left out."""
    kind, label = canonical_kind(str(item["kind"])), f"{item['kind']}/{item['metadata']['name']}"
    if kind == "Namespace":
        return None
    if kind not in NAMESPACED or kind in _NOT_DEPLOYED or _group(item) != _group_of(kind):
        notes.add("objects left out for their kind", label)
        return None
    try:
        return _fit(_tidy(item | {"kind": kind}), label, notes)
    except (KeyError, TypeError, AttributeError) as error:
        raise malformed(label, error) from error


def with_autoscalers(objects: list[Json]) -> list[Json]:
    """Each workload starts with as many pods as its autoscaler would give it at once."""
    least = {
        (target.get("kind"), target.get("name")): spec.get("minReplicas", 1)
        for spec in (item.get("spec", {}) for item in objects if item["kind"] == "HorizontalPodAutoscaler")
        if (target := spec.get("scaleTargetRef"))
    }
    return [
        item | {"spec": item["spec"] | {"replicas": max(item["spec"]["replicas"], wanted)}}
        if item["kind"] in _SCALED and (wanted := least.get((item["kind"], item["metadata"]["name"])))
        else item
        for item in objects
    ]


def malformed(what: str, error: Exception) -> BadInput:
    cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
    return BadInput(f"{what} is not as Kubernetes has it: {cause}")


def template_of(item: Json) -> Json | None:
    """Of the pods that it runs, if any."""
    if item["kind"] not in ("CronJob", "DaemonSet", "Job", *_SCALED):
        return None
    spec = item["spec"]["jobTemplate"]["spec"] if item["kind"] == "CronJob" else item["spec"]
    template: Json = spec["template"]
    return template


def containers_of(item: Json) -> list[Json]:
    pod = (template_of(item) or {}).get("spec", {"containers": []})
    return [*pod["containers"], *pod.get("initContainers", [])]


def mappings_in(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from mappings_in(inner)


def moved(objects: list[Json], home: str, namespace: str) -> list[Json]:
    """With what names its Services and its accounts by their namespace pointed at the new one."""
    services = "|".join(re.escape(item["metadata"]["name"]) for item in objects if item["kind"] == "Service")
    address = re.compile(rf"(?<![\w-])({services})\.{re.escape(home)}(?=\.svc\b|(?![\w.-]))")

    def rewritten(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: rewritten(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [rewritten(inner) for inner in value]
        if value == home and name in ("namespace", "kubernetes.io/metadata.name"):
            return namespace
        return address.sub(rf"\1.{namespace}", value) if isinstance(value, str) else value

    def secret(item: Json) -> Json:
        data = {key: _encoded(rewritten(text)) for key, text in readable(item).items()}
        return item | {"data": item["data"] | data} if data else item

    return [secret(item) if item["kind"] == "Secret" else rewritten(item) for item in objects]


def readable(secret: Json) -> dict[str, str]:
    """Those of its values that are text."""
    texts = {}
    for key, value in secret.get("data", {}).items():
        with suppress(ValueError):
            texts[key] = base64.b64decode(value).decode()
    return texts


def _fit(item: Json, label: str, notes: Notes) -> Json:
    metadata = {
        key: item["metadata"][key] for key in ("name", "labels", "annotations") if key in item["metadata"]
    }
    item = {key: value for key, value in item.items() if key != "status"} | {"metadata": metadata}
    spec = item.get("spec", {})
    if texts := item.pop("stringData", None):
        item["data"] = item.get("data", {}) | {key: _encoded(str(text)) for key, text in texts.items()}
    if item["kind"] in _SCALED:
        spec.setdefault("replicas", 1)
    if item["kind"] == "HorizontalPodAutoscaler":
        item["apiVersion"] = KINDS[item["kind"]].api_version
        if share := spec.pop("targetCPUUtilizationPercentage", None):  # As `autoscaling/v1` says it.
            target = {"type": "Utilization", "averageUtilization": share}
            spec["metrics"] = [{"type": "Resource", "resource": {"name": "cpu", "target": target}}]
    if item["kind"] == "Ingress":
        theirs = [key for key in metadata.get("annotations", {}) if key.startswith(_OF_THEIR_CONTROLLER)]
        dropped = [metadata["annotations"].pop(key) for key in theirs]
        if dropped + [key for key in ("ingressClassName", "tls") if spec.pop(key, None)]:
            notes.add("Ingresses freed of their class and TLS", label)
    if item["kind"] == "Service":
        headless = {"clusterIP": "None"} if spec.get("clusterIP") == "None" else {}
        named = {"type": "ExternalName"} if "externalName" in spec else {}
        item["spec"] = {key: spec[key] for key in _OF_A_SERVICE if key in spec} | headless | named
        for port in spec.get("ports", []):
            port.pop("nodePort", None)
    for claim in [item] if item["kind"] == "PersistentVolumeClaim" else spec.get("volumeClaimTemplates", []):
        if [key for key in ("storageClassName", "volumeName", "selector") if claim["spec"].pop(key, None)]:
            notes.add("claims given the cluster's own storage class", label)
    if template := template_of(item):
        if not all(isinstance(container["image"], str) for container in containers_of(item)):
            raise TypeError("an image is not text")
        if [key for key in _OF_THEIR_NODES if template["spec"].pop(key, None)]:
            notes.add("workloads freed of their node rules, classes and pull secrets", label)
        if asked := [key for part in mappings_in(template["spec"]) for key in _ON_THE_HOST if part.get(key)]:
            raise BadInput(f"{label} uses {asked[0]}, and an application may not reach its nodes")
    return item


def _tidy(value: Any) -> Any:
    if isinstance(value, list):
        return [_tidy(inner) for inner in value if inner is not None]
    if not isinstance(value, dict):
        return value
    fields = {key: _tidy(inner) for key, inner in value.items() if key != LAST_APPLIED}
    return {
        key: inner
        for key, inner in fields.items()
        if inner not in (None, []) and not (inner == {} and key in _MAPPINGS)
    }


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _group(item: Json) -> str:
    return str(item.get("apiVersion", "")).rpartition("/")[0]


def _group_of(kind: str) -> str:
    return KINDS[kind].api_version.rpartition("/")[0]
