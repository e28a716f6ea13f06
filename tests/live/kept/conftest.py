"""These tests share one cluster. Those of the operator come last, since they uninstall it."""

from concurrent.futures import ThreadPoolExecutor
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


@pytest.fixture(scope="package")
def plays(cluster, request, tmp_path_factory):
    """Those that the chosen tests ask for. They mostly wait, so they begin beside the first light module."""
    marks = [item.get_closest_marker("outcome_of") for item in request.session.items]
    wanted = dict.fromkeys(mark.kwargs["play"] for mark in marks if mark)
    with ThreadPoolExecutor(3) as pool:
        yield {play: pool.submit(play, tmp_path_factory.mktemp(play.__name__)) for play in wanted}


@pytest.fixture
def outcome(plays, request):
    return plays[request.node.get_closest_marker("outcome_of").kwargs["play"]].result()
