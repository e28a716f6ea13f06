"""The kinds of object that are served, and the documents from which a client discovers them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from kubedrill.formats.documents import Json
from kubedrill.formats.plurals import plural_of

METRICS = "metrics.k8s.io/v1beta1"
SCALED = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet")
_ALL_VERBS = ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"]


class ApiResource(NamedTuple):
    api_version: str
    kind: str
    plural: str
    scope: str
    short_names: str = ""
    categories: str = ""

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def version(self) -> str:
        return self.api_version.rpartition("/")[2]

    @property
    def namespaced(self) -> bool:
        return self.scope == "namespace"

    @property
    def qualified(self) -> str:
        return f"{self.plural}.{self.group}".rstrip(".")

    @property
    def root(self) -> str:
        return f"/apis/{self.api_version}" if self.group else "/api/v1"

    @property
    def verbs(self) -> list[str]:
        if self.kind == "Binding" or self.group in ("authentication.k8s.io", "authorization.k8s.io"):
            return ["create"]
        if self.kind == "ComponentStatus" or self.api_version == METRICS:
            return ["get", "list"]
        return [verb for verb in _ALL_VERBS if (self.kind, verb) != ("Namespace", "deletecollection")]

    @classmethod
    def of(cls, item: Json) -> "ApiResource":
        """A custom kind, or an older version of a built-in one, is known only by its objects."""
        api_version, kind = item["apiVersion"], item["kind"]
        if known := built_in().get((api_version, kind)):
            return known
        for known in built_in().values():
            if (known.group, known.kind) == (api_version.rpartition("/")[0], kind):
                return known._replace(api_version=api_version)
        scope = "namespace" if item["metadata"].get("namespace") else "cluster"
        return cls(api_version, kind, plural_of(kind), scope)


@cache
def built_in() -> dict[tuple[str, str], ApiResource]:
    groups = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return {(name, row[0]): ApiResource(name, *row) for name, rows in groups.items() for row in rows}


def discovery(resources: Iterable[ApiResource]) -> dict[str, Json]:
    """By path. kubectl reads the OpenAPI documents before it sends a change, to see who validates it."""
    documents: dict[str, Json] = {
        "/api": {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []}
    }
    groups, schemas = dict[str, Json](), dict[str, Json]()
    for one in resources:
        empty = {
            "kind": "APIResourceList",
            "apiVersion": "v1",
            "groupVersion": one.api_version,
            "resources": [],
        }
        documents.setdefault(one.root, empty)["resources"].extend(_entries(one))
        version = {"groupVersion": one.api_version, "version": one.version}
        if one.group:
            group = groups.setdefault(
                one.group, {"name": one.group, "versions": [], "preferredVersion": version}
            )
            group["versions"] += [] if version in group["versions"] else [version]
        schemas[one.root[1:]] = {"serverRelativeURL": (path := f"/openapi/v3{one.root}")}
        about = {"openapi": "3.0.0", "info": {"title": "Kubernetes", "version": "unversioned"}, "paths": {}}
        scope = "/namespaces/{namespace}" if one.namespaced else ""
        documents.setdefault(path, about)["paths"][f"{one.root}{scope}/{one.plural}/{{name}}"] = _operations(
            one
        )
    documents |= {
        f"/apis/{name}": {"kind": "APIGroup", "apiVersion": "v1"} | one for name, one in groups.items()
    }
    listed = {"kind": "APIGroupList", "apiVersion": "v1", "groups": list(groups.values())}
    return documents | {"/apis": listed, "/openapi/v3": {"paths": schemas}}


def _entries(one: ApiResource) -> list[Json]:
    singular = "" if one.api_version == METRICS else one.kind.lower()
    entry = {"name": one.plural, "singularName": singular, "namespaced": one.namespaced, "kind": one.kind}
    lists = {"verbs": one.verbs, "shortNames": one.short_names.split(), "categories": one.categories.split()}
    entries = [entry | {name: values for name, values in lists.items() if values}]
    part = entry | {"singularName": "", "verbs": ["get"]}
    if one.kind == "Pod":
        entries.append(part | {"name": "pods/log"})
    if one.kind in SCALED:
        scale = {
            "group": "autoscaling",
            "version": "v1",
            "kind": "Scale",
            "verbs": ["get", "patch", "update"],
        }
        entries.append(part | {"name": f"{one.plural}/scale"} | scale)
    return entries


def _operations(one: ApiResource) -> Json:
    kind = {"group": one.group, "version": one.version, "kind": one.kind}
    validation = {"name": "fieldValidation", "in": "query", "schema": {"type": "string"}}
    return {"patch": {"x-kubernetes-group-version-kind": kind, "parameters": [validation]}}
