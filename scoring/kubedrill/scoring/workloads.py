"""What a workload's pod template says of other objects: which it uses, and which its commands address."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import service_of

# A field of a pod's spec that refers to an object, with that object's kind and the key of its name.
_REFERENCES = {
    "configMap": ("ConfigMap", "name"),
    "configMapRef": ("ConfigMap", "name"),
    "configMapKeyRef": ("ConfigMap", "name"),
    "secret": ("Secret", "secretName"),
    "secretRef": ("Secret", "name"),
    "secretKeyRef": ("Secret", "name"),
    "imagePullSecrets": ("Secret", "name"),
    "persistentVolumeClaim": ("PersistentVolumeClaim", "claimName"),
}
_NAMED_IN_SPEC = {
    "priorityClassName": "PriorityClass",
    "runtimeClassName": "RuntimeClass",
    "nodeName": "Node",
}
# A name counts where it stands as an address would. A table in a query may be named like a service.
_ADDRESS = re.compile(r"""(?:^|["'@]|//)([a-z\d][a-z\d-]*)(?=$|["':/.])""")
_HOST_OPTION = re.compile(r"(?:-h|--host)[= ]([a-z\d][a-z\d-]*)")
_POSTGRES_CLIENT = re.compile(r"\b(psql|pg_\w+|pgbench|asyncpg|psycopg\d?)\b")


@dataclass(frozen=True)
class PodTemplate:
    names: tuple[str, ...]  # What telemetry may call it.
    labels: Json
    uses: frozenset[tuple[str, str]]  # Kinds and names.
    addresses: frozenset[str]

    @classmethod
    def of(cls, item: Json) -> Self | None:
        """None for an object that makes no pods."""
        spec = item.get("spec") or {}
        template = (
            item if item["kind"] == "Pod" else spec.get("jobTemplate", item).get("spec", {}).get("template")
        )
        if not isinstance(template, dict) or "containers" not in template.get("spec", {}):
            return None
        metadata, pod, name = template.get("metadata", {}), template["spec"], item["metadata"]["name"]
        uses = {*_references(pod), ("ServiceAccount", pod.get("serviceAccountName") or "default")}
        uses |= {(kind, pod[field]) for field, kind in _NAMED_IN_SPEC.items() if field in pod}
        uses |= {
            ("PersistentVolumeClaim", f"{claim['metadata']['name']}-{name}-{ordinal}")
            for claim in spec.get("volumeClaimTemplates", [])
            for ordinal in range(min(spec.get("replicas", 1), 100))
        }
        return cls(
            names=tuple(filter(None, (name, service_of(metadata)))),
            labels=metadata.get("labels", {}),
            uses=frozenset(uses),
            addresses=frozenset(one for container in pod["containers"] for one in _addresses(container)),
        )


def _references(part: Any, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(part, list):
        for inner in part:
            yield from _references(inner, field)
    elif isinstance(part, dict):
        if field in _REFERENCES:
            kind, key = _REFERENCES[field]
            yield kind, part.get(key) or part.get("name", "")
        for key, inner in part.items():
            yield from _references(inner, key)


def _addresses(container: Json) -> set[str]:
    """Jobs often share one environment. So where there is a command, only the variables it reads count."""
    words = [str(word) for word in (*container.get("command", []), *container.get("args", []))]
    command, variables = (
        " ".join(words),
        {one["name"]: one.get("value", "") for one in container.get("env", [])},
    )
    read = {name for name in variables if name in command}
    read |= {"PGHOST"} & variables.keys() if _POSTGRES_CLIENT.search(command) else set()
    texts = [*words, *(str(variables[name]) for name in (read if words else variables))]
    return {name for text in texts for name in _ADDRESS.findall(text)} | set(_HOST_OPTION.findall(command))
