"""The objects that are served, in the order in which the API server lists them."""

from collections import defaultdict
from collections.abc import Iterable

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.resources import ApiResource, built_in
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal


class ObjectStore:
    def __init__(self, objects: Iterable[Json]) -> None:
        self._held: dict[ApiResource, dict[str, Json]] = defaultdict(dict)
        versions = [1]
        for item in sorted(
            objects, key=lambda item: _key(at(item, "metadata.namespace"), at(item, "metadata.name"))
        ):
            metadata = item["metadata"]
            self._held[ApiResource.of(item)][_key(metadata.get("namespace"), metadata["name"])] = item
            versions += [int(text)] if (text := str(metadata.get("resourceVersion"))).isdecimal() else []
        self.version = str(max(versions))
        # Of a group's versions, a client takes the first. Let that be one in which there are objects.
        older = [one for one in self._held if one not in built_in().values()]
        replaced = {(one.group, one.kind) for one in older}
        kept = [
            one for one in built_in().values() if one in self._held or (one.group, one.kind) not in replaced
        ]
        self.resources = {(one.api_version, one.plural): one for one in (*kept, *older)}
        self.namespaces = {
            item["metadata"]["namespace"]
            for resource, items in self._held.items()
            for item in items.values()
            if resource.namespaced and item["metadata"].get("namespace")
        }

    def holds(self, resource: ApiResource) -> bool:
        return resource in self._held

    def items(self, resource: ApiResource, namespace: str) -> list[Json]:
        """Of all namespaces, if none is named."""
        held = self._held.get(resource, {}).values()
        return [item for item in held if namespace in ("", item["metadata"].get("namespace"))]

    def get(self, resource: ApiResource, namespace: str, name: str) -> Json:
        if item := self._held.get(resource, {}).get(_key(namespace, name)):
            return item
        message = f'{resource.qualified} "{name}" not found'
        raise ApiRefusal(404, message, name=name, group=resource.group, kind=resource.plural)


def _key(namespace: str | None, name: str) -> str:
    return f"{namespace or ''}/{name}"
