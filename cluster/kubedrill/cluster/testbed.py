"""What playing one incident needs to know of its cluster."""

import threading
from dataclasses import dataclass, field

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.pacing import Pacer
from kubedrill.cluster.site import Site


@dataclass(frozen=True)
class Testbed:
    __test__ = False  # pytest would take it for a class of tests.

    kube: Kube
    site: Site
    pacer: Pacer
    stop: threading.Event = field(default_factory=threading.Event)  # Set to end this play early.
