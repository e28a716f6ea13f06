"""These tests share one cluster. Those of the operator come last, since they uninstall it."""

from pathlib import Path

import psutil
import pytest

from kubedrill.cluster.embedded.provider import Embedded
from tests.support import kubedrill

HOST_SETTINGS = (
    "vm/overcommit_memory",
    "kernel/panic",
    "kernel/panic_on_oops",
    "net/ipv4/ip_forward",
    "kernel/hostname",
)


def host_state():
    settings = {name: Path("/proc/sys", name).read_text() for name in HOST_SETTINGS}
    return settings, Path("/proc/net/route").read_text(), sorted(psutil.net_if_addrs())


@pytest.fixture(scope="package")
def host_before():
    return host_state()


@pytest.fixture(scope="package", autouse=True)
def cluster(own_clusters, host_before):
    try:
        kubedrill("cluster", "up")
        yield Embedded().kept()
    finally:
        kubedrill("cluster", "down")
