"""Edits the documents in which the API describes itself: kubedrill's group goes, and the metrics' comes."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from kubedrill.drills.resource_metrics import METRICS_GROUP, RESOURCES
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import GROUP
from kubedrill.serving.kubernetes_api.resources import discovery
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal

_NAME = GROUP.partition(".")[0]  # OpenAPI spells the group backwards too.


def _groups(document: bytes) -> bytes:
    """The list has an older shape, and an aggregated one that holds each group's resources."""
    listed = _parsed(document)
    field, metrics = (
        ("items", _aggregated_metrics())
        if "items" in listed
        else ("groups", discovery(RESOURCES)["/apis"]["groups"][0])
    )
    others = [one for one in listed[field] if one.get("metadata", one)["name"] not in (GROUP, METRICS_GROUP)]
    return json.dumps(listed | {field: [*others, metrics]}).encode()


def _aggregated_metrics() -> Json:
    resources = [
        {
            "resource": one.plural,
            "responseKind": {"group": one.group, "version": one.version, "kind": one.kind},
            "scope": "Namespaced" if one.namespaced else "Cluster",
            "singularResource": "",
            "verbs": one.verbs,
        }
        for one in RESOURCES
    ]
    version = {"version": RESOURCES[0].version, "freshness": "Current", "resources": resources}
    return {"metadata": {"name": METRICS_GROUP}, "versions": [version]}


def _openapi(document: bytes) -> bytes:
    described = _parsed(document)
    for field in described.keys() & {"paths", "definitions"}:
        described[field] = {name: one for name, one in described[field].items() if _NAME not in name}
    return json.dumps(described).encode()


def _openapi_v2(document: bytes) -> bytes:
    """kubectl and Helm ask for it as protobuf."""
    if document.startswith(b"{"):
        return _openapi(document)
    described = _document_type().FromString(document)
    for entries in (described.paths.entries, described.definitions.entries):
        entries[:] = [entry for entry in entries if _NAME.encode() not in entry]
    return bytes(described.SerializeToString())


@cache
def _document_type() -> Any:
    """As much of gnostic's OpenAPIv2.proto as leads to the paths and definitions. Other fields are kept."""
    file = descriptor_pb2.FileDescriptorProto(name="openapi.proto")
    document = file.message_type.add(name="Document")
    for name, number, entries in (("paths", 8, 2), ("definitions", 9, 1)):
        part = file.message_type.add(name=name.title())
        part.field.add(name="entries", number=entries, type="TYPE_BYTES", label="LABEL_REPEATED")
        document.field.add(name=name, number=number, type="TYPE_MESSAGE", type_name=part.name)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Document"))


def _parsed(document: bytes) -> Json:
    if not document.startswith(b"{"):
        raise ApiRefusal(400, "this document is served only as JSON")
    parsed: Json = json.loads(document)
    return parsed


EDITS: dict[str, Callable[[bytes], bytes]] = {
    "/apis": _groups,
    "/openapi/v2": _openapi_v2,
    "/openapi/v3": _openapi,
}
