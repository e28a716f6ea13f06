"""Protections that are judged by trying them on the cluster: admission rules, and readiness probes."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack

from kubedrill.cluster import manifests, ownership
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.cluster.provider import holds
from kubedrill.cluster.testbed import Testbed
from kubedrill.cluster.waiting import stretched, ticks
from kubedrill.drills.inventory import Inventory
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity

_START_SECONDS = 20
_PROBING_SECONDS = 4
# What tells how a probe asks, as against how often.
_HANDLERS = ("exec", "grpc", "httpGet", "tcpSocket")


def refused_pods(kube: Kube, namespace: str) -> set[str]:
    """Which of some unsound pods the namespace would refuse. Each is only a dry run."""
    refused = set()
    for unsound in manifests.render("drill/unsound-pods.yaml"):
        try:
            kube.call("POST", path_of("Pod", namespace), {"dryRun": "All"}, unsound["pod"])
        except ApiError as error:
            if not 400 <= error.status < 500:
                raise
            # A rule that is a fault may refuse them all, which is why this is also asked before the fault.
            refused.add(unsound["title"])
    return refused


def probes_that_pass_anything(testbed: Testbed, sound: Inventory, now: Inventory) -> Iterator[str]:
    """A changed probe is given a pod in which the program it should watch does not run. It must fail."""
    for entity, workload in sound.items():
        before = {one["name"]: _asking(one) for one in workload["spec"]["template"]["spec"]["containers"]}
        pod = now[entity]["spec"]["template"]["spec"] if entity in now else {"containers": []}
        for container in pod["containers"]:
            was, asks = before.get(container["name"]), _asking(container)
            if was and asks and was != asks and _ready_without(testbed, entity, pod, container["name"]):
                yield f"the readiness probe of {entity.kind}/{entity.name} passes with its program stopped"


def _asking(container: Json) -> Json:
    """The API adds a scheme that a manifest may leave out."""
    probe = container.get("readinessProbe", {})
    return {name: {"scheme": "HTTP"} | probe[name] for name in _HANDLERS if name in probe}


def _ready_without(testbed: Testbed, workload: Entity, spec: Json, stopped: str) -> bool:
    """The pod has none of the workload's labels, so no Service routes to it. Nor has it any of its claims."""
    kube = testbed.kube

    def altered(container: Json) -> Json:
        if container["name"] != stopped:
            return container
        probe = container["readinessProbe"] | {"initialDelaySeconds": 0, "periodSeconds": 1}
        left_out = ("args", "lifecycle", "livenessProbe", "startupProbe")
        kept = {name: value for name, value in container.items() if name not in left_out}
        return kept | {"command": ["sleep", "60"], "readinessProbe": probe | {"successThreshold": 1}}

    containers = list(map(altered, spec["containers"]))
    volumes = {one["name"]: one for one in spec.get("volumes", []) if "persistentVolumeClaim" not in one}
    mounted = {mount["name"] for one in containers for mount in one.get("volumeMounts", [])}
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": f"trial-{secrets.token_hex(3)}", "namespace": workload.namespace},
        "spec": spec
        | {
            "containers": containers,
            "initContainers": [],
            "volumes": [volumes.get(name, {"name": name, "emptyDir": {}}) for name in sorted(mounted)],
            "activeDeadlineSeconds": 60,
            "terminationGracePeriodSeconds": 0,
        },
    }
    with ExitStack() as cleanup:
        try:
            made = Entity.of(kube.create(ownership.owned(pod, workload.namespace)))
        except ApiError as error:
            if not 400 <= error.status < 500:
                raise
            return False  # Then the workload's own pods cannot be replaced either, and the restart will tell.
        cleanup.callback(kube.delete, made)
        probed = 0
        for _ in ticks(stretched(_START_SECONDS), 1, testbed.stop):
            found = kube.get("Pod", made.name, made.namespace) or {"status": {}}
            probed += found["status"].get("phase") == "Running"
            if holds(found) or probed > _PROBING_SECONDS:
                break
        return holds(found)
