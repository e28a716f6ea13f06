"""Clears a cluster of what killed runs and drills of this machine left on it."""

from collections.abc import Callable

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.tools import Progress
from kubedrill.operator import batch, claims, deployment, hosting
from kubedrill.operator.drill import access

_UNDO: dict[claims.Subject, Callable[..., None]] = {
    "run": batch.withdraw,
    "namespace": deployment.remove,
    "rules": hosting.unrule,
    "responder": access.revoke,
}


def sweep(kube: Kube, progress: Progress) -> None:
    for subject, arguments in claims.abandoned(kube):
        if subject == "namespace":
            progress(f"Removing {arguments['namespace']}, which a killed run left")
        _UNDO[subject](kube, **arguments)
