"""Renders the shipped manifests, and tells whether what they deployed is ready."""

from pathlib import Path

import jinja2
import yaml

from kubedrill.cluster.images.catalogue import reference
from kubedrill.cluster.kube import Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.paths import shipped


def render_text(template: Path, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        values, image=reference, file=lambda name: (template.parent / name).read_text()
    )
    return environment.get_template(template.name).render()


def render(name: str, **values: object) -> list[Json]:
    text = render_text(shipped("manifests") / name, **values)
    return [document for document in yaml.load_all(text, yaml.CSafeLoader) if document]


def unready(kube: Kube, namespace: str, tolerated: int = 0) -> str | None:
    """What keeps the namespace's Deployments from being rolled out and available, if anything does."""
    waiting = [d["metadata"]["name"] for d in kube.items("Deployment", namespace) if not _complete(d)]
    if len(waiting) <= tolerated:
        return None
    return f"not ready in {namespace}: {', '.join(waiting)}{_last_warnings(kube, namespace)}"


def _last_warnings(kube: Kube, namespace: str) -> str:
    """The events most likely to explain why something is not ready."""
    warnings = kube.listing("Event", namespace, {"fieldSelector": "type=Warning"})["items"]
    warnings.sort(key=lambda event: int(event["metadata"]["resourceVersion"]))
    return "".join(f"\n  {event['involvedObject']['name']}: {event['message']}" for event in warnings[-3:])


def _complete(deployment: Json) -> bool:
    status = deployment["status"]
    counts = {status.get(field, 0) for field in ("replicas", "updatedReplicas", "availableReplicas")}
    seen = status.get("observedGeneration") == deployment["metadata"]["generation"]
    return seen and counts == {deployment["spec"]["replicas"]}
