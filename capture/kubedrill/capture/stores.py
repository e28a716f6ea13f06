"""What an application's stores show at one moment: sessions, locks, grants, settings and queues."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from kubedrill.cluster.execution import run_script
from kubedrill.cluster.kube import Kube
from kubedrill.formats.application import StoreScript
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.snapshot import STORES


def view_stores(kube: Kube, namespace: str, views: Sequence[StoreScript]) -> dict[str, str]:
    """By their files' names in a snapshot. A store that is down shows nothing."""
    files = {}
    for view in views:
        name = (
            f"{STORES}/{view.container}_at_{datetime.fromtimestamp(time.time(), UTC):%Y-%m-%dT%H-%M-%S}.txt"
        )
        with suppress(KubedrillError):
            files[name] = run_script(kube, namespace, view)
    return files
