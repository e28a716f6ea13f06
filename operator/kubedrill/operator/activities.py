"""The Chaos Toolkit actions and probes that experiments are made of.

Their configuration holds `kubeconfig` (a path), `namespace`, and optionally a `stop` event.
"""

import json
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from kubedrill.cluster.kube import Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity
from kubedrill.formats.incident import Change
from kubedrill.operator import changes, observation
from kubedrill.operator.monitoring import Monitor

_KUBECTL = "kubectl-rollout"


def health(hold: float, within: float, configuration: Json) -> Json:
    monitor = Monitor(_kube(configuration["kubeconfig"]), configuration["namespace"])
    return observation.await_health(monitor, hold=hold, within=within, stop=configuration.get("stop"))


def change(document: str, configuration: Json) -> None:
    changes.make(
        _kube(configuration["kubeconfig"]), Change(**json.loads(document)), configuration.get("stop")
    )


def restart(deployment: str, configuration: Json) -> None:
    patch = {"spec": {"template": _stamp("kubectl.kubernetes.io/restartedAt")}}
    _kube(configuration["kubeconfig"]).patch(
        Entity(configuration["namespace"], "Deployment", deployment), patch, _KUBECTL
    )


def retry_pods(deployment: str, configuration: Json) -> None:
    """Any edit of a ReplicaSet cuts its controller's back-off short."""
    kube = _kube(configuration["kubeconfig"])
    for replica_set in kube.items("ReplicaSet", configuration["namespace"]):
        if any(owner["name"] == deployment for owner in replica_set["metadata"].get("ownerReferences", [])):
            kube.patch(Entity.of(replica_set), _stamp("retriedAt"), _KUBECTL)


def _stamp(annotation: str) -> Json:
    return {"metadata": {"annotations": {annotation: datetime.now(UTC).isoformat()}}}


@lru_cache(maxsize=4)
def _kube(kubeconfig: str) -> Kube:
    return Kube(Path(kubeconfig))
