"""Guesses a first `app.yaml` from a chart or from manifests."""

import os
from contextlib import suppress
from pathlib import Path

from kubedrill.apps.own.chart import is_chart
from kubedrill.apps.own.entry import backends
from kubedrill.apps.own.facts import NOT_HTTP
from kubedrill.apps.own.loading import ReadObjects, read_manifests
from kubedrill.apps.own.problems import Problems
from kubedrill.apps.own.topology import Topology, name_of
from kubedrill.cluster.manifests import render_text
from kubedrill.formats.application import Chart, Entry
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.notes import Notes
from kubedrill.formats.paths import shipped

_WEB_PORTS = ("http", "web", 80, 8080)


def first_description(source: str, values: list[Path], folder: Path, namespace: str | None) -> str:
    """The text of the file, for that folder."""
    is_remote, problems = "://" in source, Problems()
    chart = (
        Chart(source=source, values=list(map(str, values))) if is_remote or is_chart(Path(source)) else None
    )
    if values and not chart:
        raise BadInput(f"--values goes with a Helm chart, and {source} has no Chart.yaml")
    read = read_manifests(Path(), [] if chart else [Path(source)], set(), chart, namespace, Notes(), problems)
    problems.require_none()
    topology = Topology(read.objects, read.home)
    if not (entries := [*_ingresses(topology), *_services(topology, read)]):
        raise BadInput(
            f"{source} has no Service that leads to a workload's HTTP port, so no user could enter"
        )
    (entry, path), *others = entries
    return render_text(
        shipped("manifests") / "own/first-app.yaml",
        source=source if is_remote else os.path.relpath(source, folder),
        is_chart=bool(chart),
        values=[os.path.relpath(one, folder) for one in values],
        namespace=namespace,
        entry=entry.model_dump(exclude_none=True),
        others=[one.model_dump(exclude_none=True) for one, _ in others[:3]],
        path=path,
    )


def _ingresses(topology: Topology) -> list[tuple[Entry, str]]:
    """Each with the shortest path that it serves."""
    found = []
    for ingress in topology.of_kind("Ingress"):
        rule = (ingress.get("spec", {}).get("rules") or [{}])[0]
        path = min(
            (one.get("path", "/") for one in rule.get("http", {}).get("paths", [])), key=len, default="/"
        )
        with suppress(BadInput):
            backends(entry := Entry(ingress=name_of(ingress)), topology, [path])
            found.append((entry, path))
    return found


def _services(topology: Topology, read: ReadObjects) -> list[tuple[Entry, str]]:
    """First those that are open to the outside, and then those that lead to the most calls."""
    exposed = {
        name_of(one.item)
        for one in read.written
        if one.item["kind"] == "Service"
        and (one.item.get("spec") or {}).get("type") in ("LoadBalancer", "NodePort")
    }
    services = [one for one in topology.of_kind("Service") if topology.behind(one) and _web_ports(one)]
    services.sort(key=lambda one: (name_of(one) not in exposed, -len(topology.calls([one], {}))))
    return [
        (Entry(service=name_of(one), port=_web_ports(one)[0] if len(one["spec"]["ports"]) > 1 else None), "/")
        for one in services
    ]


def _web_ports(service: Json) -> list[int]:
    ports = [one for one in service["spec"]["ports"] if one["port"] not in NOT_HTTP]
    ports.sort(key=lambda one: one.get("name") not in _WEB_PORTS and one["port"] not in _WEB_PORTS)
    return [one["port"] for one in ports]
