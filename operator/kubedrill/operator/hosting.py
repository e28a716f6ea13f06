"""What a cluster needs for a team's own application: its images, a fence, and its alert rules."""

import io
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import yaml

from kubedrill.apps.profile import profile_of
from kubedrill.cluster import addons, execution
from kubedrill.cluster.images.imported import folder_of
from kubedrill.cluster.kind.nodes import Nodes, cluster_of
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.monitoring import NAMESPACE, Monitor
from kubedrill.cluster.provider import holds
from kubedrill.cluster.undo_log import undone_on_exit
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Plan


def load_applications(kube: Kube, plans: Iterable[Plan]) -> None:
    """The embedded cluster has no way out, and reads images from the cache."""
    if not (apps := [app for app in map(profile_of, plans) if not app.trusted]):
        return
    stores = {app.images: app.title for app in apps if app.images}
    for name, title in stores.items():
        if not folder_of(name).exists():
            raise BadInput(f"the images of {title} are not on this machine: play it once with --app")
    if cluster_of((known := kube.items("Node"))[0]):
        (nodes := Nodes.of(kube)).fence(known)
        for name in stores:
            nodes.copy(folder_of(name), f"{addons.STORE}/{name}")


@contextmanager
def alert_rules(kube: Kube, monitor: Monitor, rules: list[Json], stop: threading.Event) -> Iterator[None]:
    """They go through the API straight to Prometheus, since a ConfigMap takes up to a minute to arrive."""
    if not rules:
        yield
        return
    for rule in rules:
        try:
            monitor.query(rule["expr"])
        except ApiError as error:
            raise BadInput(f"Prometheus cannot evaluate {rule['expr'].strip()}: {error}") from error

    def refusal() -> str | None:
        return None if monitor.has_rules() else "Prometheus does not take the rules: try promtool on them"

    with undone_on_exit(kube, "rules", remove_alert_rules, namespace=(namespace := monitor.namespace)):
        text = yaml.safe_dump({"groups": [{"name": namespace, "rules": rules}]})
        _reload_after(kube, 'cat >"$1.new" && mv "$1.new" "$1"', namespace, text)
        until_clear(refusal, 30, stop)
        yield


def remove_alert_rules(kube: Kube, namespace: str) -> None:
    _reload_after(kube, 'rm -f "$1"', namespace)


def _reload_after(kube: Kube, script: str, namespace: str, stdin: str = "") -> None:
    command = ["sh", "-c", f"{script} && kill -HUP 1", "sh", f"/data/rules-{namespace}.yaml"]
    for pod in filter(holds, kube.items("Pod", NAMESPACE, "app=prometheus")):
        execution.output(kube, Entity.of(pod), "prometheus", command, io.BytesIO(stdin.encode()))
