"""The Secrets, ConfigMaps, claims and accounts that a workload's pods cannot start without."""

from collections.abc import Iterator

from kubedrill.apps.own.fitting import mappings_in, template_of
from kubedrill.formats.documents import Json

# By kind, the fields of a pod that hold a reference.
_FIELDS = {
    "ConfigMap": ("configMap", "configMapRef", "configMapKeyRef"),
    "Secret": ("secret", "secretRef", "secretKeyRef"),
    "PersistentVolumeClaim": ("persistentVolumeClaim",),
}


def references(workload: Json, kind: str) -> list[Json]:
    """Each has the object's `name`, and a `key` if it is to that alone."""
    pod = (template_of(workload) or {}).get("spec", {})
    if kind == "ServiceAccount":
        account = pod.get("serviceAccountName") or pod.get("serviceAccount")
        return [{"name": account}] if account not in (None, "", "default") else []
    return [
        one | {"name": one.get("name") or one.get("secretName") or one.get("claimName")}
        for part in mappings_in(pod)
        for field in _FIELDS[kind]
        if isinstance(one := part.get(field), dict) and not one.get("optional")
    ]


def missing(workload: Json, objects: list[Json]) -> Iterator[tuple[str, str]]:
    """The kind and the name of each that is not among the objects."""
    present = {(item["kind"], item["metadata"]["name"]) for item in objects}
    present.add(("ConfigMap", "kube-root-ca.crt"))  # Every namespace gets it.
    claimed = {one["metadata"]["name"] for one in workload["spec"].get("volumeClaimTemplates", [])}
    present |= {("PersistentVolumeClaim", name) for name in claimed}
    wanted = {
        (kind, one["name"]) for kind in (*_FIELDS, "ServiceAccount") for one in references(workload, kind)
    }
    yield from sorted(wanted - present)


def would_make(item: Json, name: str) -> bool:
    """Whether this looks like what a controller makes the Secret from: an ExternalSecret, a Certificate."""
    return any(name in (part.get("name"), part.get("secretName")) for part in mappings_in(item))
