"""Where the embedded cluster's cgroups go under version 2. A folder stands in for the hierarchy."""

import os

import pytest

from kubedrill.cluster.embedded import cgroups, requirements

USERS = "user.slice/user-1000.slice"
MANAGER = f"{USERS}/user@1000.service"


@pytest.fixture
def hierarchy(tmp_path, monkeypatch):
    def make(own, writable, controllers="cpuset cpu io memory pids", user=1000):
        (tmp_path / own).mkdir(parents=True, exist_ok=True)
        for folder, _, _ in tmp_path.walk():
            (folder / "cgroup.controllers").write_text(controllers)
        (tmp_path / "membership").write_text(f"0::/{own}\n")
        monkeypatch.setattr(cgroups, "ROOT", tmp_path)
        monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "membership")
        monkeypatch.setattr(os, "access", lambda path, _: path.is_relative_to(tmp_path / writable))
        monkeypatch.setattr(os, "geteuid", lambda: user)

    return make


@pytest.mark.parametrize(
    ("own", "writable"),
    [
        ("", ""),
        ("user.slice/user-0.slice/session-3.scope", ""),
        (f"{MANAGER}/app.slice/run-1.scope", MANAGER),
    ],
)
def test_they_go_below_the_highest_group_that_the_user_may_write_to(hierarchy, tmp_path, own, writable):
    hierarchy(own, writable)
    assert cgroups.parents() == [tmp_path / writable]
    assert requirements.cgroups_check().passed


def test_a_login_over_ssh_is_told_how_to_get_into_the_users_own_groups(hierarchy):
    hierarchy(f"{USERS}/session-3.scope", MANAGER)
    check = requirements.cgroups_check()
    assert not check.passed
    assert "systemd-run --user --scope" in check.remedy


def test_a_controller_that_is_not_delegated_is_named(hierarchy):
    hierarchy(f"{MANAGER}/app.slice/run-1.scope", MANAGER, controllers="memory pids")
    check = requirements.cgroups_check()
    assert not check.passed
    assert "has no cpu controller" in check.finding
    assert "Delegate=cpu memory pids" in check.remedy
