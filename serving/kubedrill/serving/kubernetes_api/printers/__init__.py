"""The Table that the API server makes of each kind, which `kubectl get` prints as it comes."""

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.printers import (
    cluster,
    configuration,
    network,
    pods,
    storage,
    workloads,
)
from kubedrill.serving.kubernetes_api.printers.cells import Printer, age
from kubedrill.serving.kubernetes_api.resources import ApiResource, built_in

_PRINTERS = {
    kind: printer
    for module in (cluster, configuration, network, pods, storage, workloads)
    for kind, printer in module.PRINTERS.items()
}
_CREATED = Printer("Name, Created At", lambda item: [at(item, "metadata.creationTimestamp", "")])
# A custom kind's own columns are in its definition, which a snapshot lacks.
_CUSTOM = Printer("Name, Age", lambda item: [age(item)])


def table(resource: ApiResource, items: list[Json]) -> tuple[list[Json], list[list[object]]]:
    """Its columns' definitions, and each row's cells."""
    is_built_in = any((one.group, one.kind) == (resource.group, resource.kind) for one in built_in().values())
    printer = _PRINTERS.get(resource.kind, _CREATED) if is_built_in else _CUSTOM
    rows = [printer.row(item) for item in items]
    return printer.definitions(rows), rows
