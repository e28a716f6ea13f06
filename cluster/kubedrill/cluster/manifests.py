"""Renders the shipped manifests, and tells whether what they deployed is ready."""

import threading
from functools import cache
from pathlib import Path

import jinja2
import yaml

from kubedrill.cluster.images.catalogue import REGISTRY, reference, relocated
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.streams import Streams
from kubedrill.cluster.waiting import stretched, ticks
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.paths import shipped

READY_SECONDS = 180


def render_text(template: Path, **values: object) -> str:
    return _environment(template.parent).get_template(template.name).render(values)


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, shipped("manifests")]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(image=reference, file=lambda name: (folder / name).read_text())
    environment.globals.update(rendered=lambda name: environment.get_template(name).render())
    return environment


def render(name: str, registry: str = REGISTRY, /, **values: object) -> list[Json]:
    text = relocated(render_text(shipped("manifests") / name, **values), registry)
    return [document for document in yaml.load_all(text, yaml.CSafeLoader) if document]


def await_ready(
    kube: Kube, namespace: str, stop: threading.Event | None = None, *, but: int = 0, kind: str = "Deployment"
) -> None:
    """Waits until the namespace's workloads of that kind are rolled out and available, all but so many."""
    waiting: set[str] = set()

    def note(event: str, workload: Json) -> None:
        name = workload["metadata"]["name"]
        (waiting.discard if event == "DELETED" or rolled_out(workload) else waiting.add)(name)

    with Streams(kube) as streams:
        streams.watch(kind, namespace, note)
        for _ in ticks(seconds := stretched(READY_SECONDS), 0.05, stop):
            streams.check()
            if len(waiting) <= but:
                return
    detail = ", ".join(sorted(waiting)) + last_warnings(kube, namespace)
    raise KubedrillError(f"not ready in {namespace} after {seconds:.0f} s: {detail}")


def last_warnings(kube: Kube, namespace: str) -> str:
    """The events most likely to explain why something is not ready."""
    warnings = kube.listing("Event", namespace, {"fieldSelector": "type=Warning"})["items"]
    warnings.sort(key=lambda event: int(event["metadata"]["resourceVersion"]))
    return "".join(f"\n  {event['involvedObject']['name']}: {event['message']}" for event in warnings[-3:])


def rolled_out(workload: Json) -> bool:
    status = workload["status"]
    if workload["kind"] == "DaemonSet":
        wanted, fields = status["desiredNumberScheduled"], ["updatedNumberScheduled", "numberAvailable"]
    elif workload["kind"] == "ReplicationController":
        wanted, fields = workload["spec"]["replicas"], ["replicas", "availableReplicas"]
    else:
        wanted, fields = workload["spec"]["replicas"], ["replicas", "updatedReplicas", "availableReplicas"]
    seen = status.get("observedGeneration") == workload["metadata"]["generation"]
    return seen and {status.get(field, 0) for field in fields} == {wanted}
