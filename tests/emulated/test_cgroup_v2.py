"""Both kinds of cluster under cgroup v2, on Debian's kernel.

Emulation runs Python some 40 times slower, so no request of a shop would be answered in time. The test is
therefore the cluster's probes, a memory limit, and a teardown that leaves nothing.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from kubedrill.cluster import clients
from kubedrill.formats import paths
from tests.emulated.machine import booted
from tests.support import KUBEDRILL, SHARED, kubedrill, ordinary_user
from tests.support.ordinary_user import ACCOUNT, SUBORDINATE_IDS, USER
from tests.support.skips import skip_for_want_of

pytestmark = pytest.mark.slow

CACHE = "/disk/cache"
WITH_KIND = SHARED / "tools/with-kind"
START_DOCKER = Path(__file__).with_name("start-docker.sh")
LEFTOVERS = """
    find /sys/fs/cgroup -mindepth 1 -type d
    cut -d' ' -f2 /proc/mounts
    ip -brief link
    grep -hs -e containerd -e kube -e etcd /proc/[0-9]*/comm || true
"""
# What an administrator and systemd would have done: an account, and cgroups that are its own.
DELEGATE = f"""
    echo {ACCOUNT} >>/etc/passwd
    echo {SUBORDINATE_IDS} | tee -a /etc/subuid /etc/subgid
    cd /sys/fs/cgroup
    mkdir -p users/tester/scope
    for group in . users users/tester; do echo +cpu +memory +pids >$group/cgroup.subtree_control; done
    chown -R {USER}:{USER} users/tester
"""


@pytest.fixture(autouse=True)
def images():
    if os.geteuid():
        skip_for_want_of("root, to show a virtual machine this one's files")
    kubedrill("build")  # The virtual machine has no network.


def environment(machine, built, programs, owner=0):
    """The line that gives a script a cache on the machine's disk, with what was built in another."""
    shared = [built / part for part in ("packages", "tools", "layers", "images", "sandbox")]
    # The cluster's logs go where they outlast the machine.
    machine.run(
        f"install -do {owner} {CACHE} /jobs/logs; ln -s {shlex.join(map(str, shared))} /jobs/logs {CACHE}"
    )
    kubectl = built / clients.kubectl().relative_to(paths.cache())
    path = shlex.quote(":".join(map(str, [*programs, kubectl.parent])))
    return f"export KUBEDRILL_CACHE={CACHE} KUBEDRILL_SLOWDOWN=20 PATH={path}:$PATH\n"


@pytest.fixture
def as_root(tmp_path):
    with booted(tmp_path) as machine:
        start = environment(machine, paths.cache(), [KUBEDRILL.parent])
        yield lambda script, minutes=10: machine.run(start + script, minutes)


@pytest.fixture
def as_user(tmp_path):
    with ordinary_user.home() as home, booted(tmp_path) as machine:
        ordinary_user.hand_over(home, program := ordinary_user.install(home))
        start = "cd; " + environment(machine, home / ".cache/kubedrill", [program.parent], USER)
        machine.run(DELEGATE)
        become = f"""echo $$ >/sys/fs/cgroup/users/tester/scope/cgroup.procs
            HOME={home} exec setpriv --reuid {USER} --regid {USER} --clear-groups bash -eo pipefail -c"""
        yield lambda script, minutes=10: machine.run(f"{become} {shlex.quote(start + script)}", minutes)


@pytest.fixture
def beside_docker(tmp_path):
    if not WITH_KIND.exists():
        skip_for_want_of("with-kind, for its Docker engine and its node image")
    asked = [WITH_KIND, "sh", "-c", 'echo "$WITH_KIND_CACHE $KIND_NODE_IMAGE"']
    engine, image = subprocess.check_output(asked, text=True).rsplit(maxsplit=1)
    with booted(tmp_path, Path(engine, "docker")) as machine:
        start = environment(machine, paths.cache(), [KUBEDRILL.parent, Path(engine, "bin")])
        machine.run(start + shlex.join(["bash", str(START_DOCKER), image]))
        yield lambda script, minutes=10: machine.run(start + script, minutes)


def end_of_a_greedy_pod(run, status):
    greedy = {
        "name": "greedy",
        "image": f"{status['images']}/shop/toolbox:2.3.0",
        "args": ["-c", "b'x' * 200_000_000"],
        "resources": {"limits": {"memory": "32Mi"}},
    }
    spec = {"restartPolicy": "Never", "containers": [greedy]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "greedy"}, "spec": spec}
    return run(f"""
        export KUBECONFIG={status["kubeconfig"]}
        kubectl create --validate=false -f - <<<{shlex.quote(json.dumps(pod))}
        kubectl wait pod/greedy --for 'jsonpath={{.status.phase}}=Failed' --timeout 8m
        kubectl get pod/greedy -o 'jsonpath={{..terminated.reason}}'
    """).split()[-1]


def comes_up_holds_a_limit_and_leaves_nothing(run, options, needs):
    before = run(LEFTOVERS)
    try:
        printed = run(f"kubedrill cluster up {options}", 45)
        status = dict(line.split(maxsplit=1) for line in printed.splitlines())
        assert {need: status[need] for need in needs} == dict.fromkeys(needs, "yes")
        assert end_of_a_greedy_pod(run, status) == "OOMKilled"
    finally:
        run("kubedrill cluster down")
    assert run(LEFTOVERS) == before


@pytest.mark.parametrize("who", ["as_user", "as_root"])
def test_the_embedded_cluster(who, request):
    run, needs = request.getfixturevalue(who), ("network-policy", "volumes", "several-nodes")
    assert re.search(r"^ok +cgroups +version 2$", run("kubedrill doctor"), re.MULTILINE)
    comes_up_holds_a_limit_and_leaves_nothing(run, "--cluster embedded", needs)


def test_kind(beside_docker):
    assert re.search(r"^ok +docker ", beside_docker("kubedrill doctor --cluster kind"), re.MULTILINE)
    options = "--cluster kind --nodes 1 --node-image node:cgroup-v2"
    comes_up_holds_a_limit_and_leaves_nothing(beside_docker, options, ("network-policy", "volumes"))
