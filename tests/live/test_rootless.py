"""The embedded cluster in a user namespace. Root only does what an administrator would have done."""

import os
import shutil
from pathlib import Path

import psutil
import pytest

from kubedrill.cluster.embedded import cgroups
from tests.support import SCENARIOS, kubedrill, ordinary_user, read_json
from tests.support.ordinary_user import ACCOUNT, SUBORDINATE_IDS, USER
from tests.support.skips import skip_for_want_of

pytestmark = pytest.mark.slow

# The account exists only in a mount namespace.
BECOME = f"""
for name in passwd subuid subgid; do mount --bind "$ACCOUNTS/$name" "/etc/$name"; done
exec setpriv --reuid {USER} --regid {USER} --clear-groups "$@"
"""


@pytest.fixture(scope="module")
def installed():
    if not shutil.which("newuidmap"):
        skip_for_want_of("newuidmap, from Debian's uidmap")
    with ordinary_user.home() as home:
        ordinary_user.hand_over(home, program := ordinary_user.install(home))
        yield home, program


@pytest.fixture
def delegated():
    """Cgroups that are the user's, as systemd makes them. A command starts in one below them."""
    groups = [parent / f"user-{os.getpid()}" for parent in cgroups.parents()]
    try:
        for group in (one for top in groups for one in (top, top / "command")):
            cgroups.create(group)
            for path in (group, *group.iterdir()):
                os.chown(path, USER, USER)
        yield [group / "command" for group in groups]
    finally:
        cgroups.remove(groups)


@pytest.fixture
def as_user(installed, tmp_path):
    home, program = installed

    def run(*arguments, groups=(), ids=SUBORDINATE_IDS, expect=0):
        (tmp_path / "passwd").write_text(f"{Path('/etc/passwd').read_text()}{ACCOUNT}\n")
        for name in ("subuid", "subgid"):
            (tmp_path / name).write_text(f"{ids}\n")
        first, *rest = [*cgroups.joining(groups), "unshare", "--mount", "sh", "-ec", BECOME, "sh", program]
        environment = ordinary_user.environment() | {"HOME": str(home), "ACCOUNTS": str(tmp_path)}
        return kubedrill(*rest, *arguments, program=first, cwd=home, env=environment, expect=expect)

    return run


def test_what_the_user_lacks_is_named(as_user, delegated):
    assert "/etc/subuid" in as_user("cluster", "up", groups=delegated, ids="", expect=2).stderr
    assert "cannot write to /sys/fs/cgroup" in as_user("cluster", "up", expect=2).stderr


def test_incidents_are_certified_and_scored_and_nothing_is_left(as_user, installed, delegated):
    home, _ = installed
    as_user("run", *SCENARIOS, "--difficulty", "easy", "--repeats", 1, "--out", "out", groups=delegated)

    results = home / "out/results.json"
    assert results.stat().st_uid == USER
    scores = [(trial["scenario"], trial["result"]["score"]) for trial in read_json(results)["trials"]]
    assert scores == [(name, 1) for name in SCENARIOS]
    assert list((home / ".cache/kubedrill/clusters").iterdir()) == []
    assert [left for group in delegated for left in group.parent.rglob("embedded-*")] == []
    assert [one for one in psutil.process_iter(["uids"]) if one.info["uids"].real == USER] == []
