"""The `on-call` commands where no drill gets as far as a cluster."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest

from kubedrill.agent.live import KUBECONFIG_FILE
from kubedrill.drills.host_shell import write_profile
from kubedrill.drills.mailbox import Mailbox
from kubedrill.formats.errors import BadInput


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEDRILL_CACHE", str(tmp_path / "cache"))


def test_the_holders_refusal_is_the_commands_and_leaves_nothing(invoke, tmp_path):
    assert "broken-rollout" in invoke("on-call", "start", "broken-rolout", "--out", "run", expect=2).err
    assert list(tmp_path.glob("cache/on-call/*")) == []
    assert "no drill is open" in invoke("on-call", "finish", expect=2).err


def test_among_several_drills_one_must_be_named(invoke):
    first, second = Mailbox.create(), Mailbox.create()
    with first.lock:
        assert first.id in invoke("on-call", "status").out
        assert "has not paged yet" in invoke("on-call", "finish", expect=2).err
        with second.lock:
            assert "Name one with --id" in invoke("on-call", "status", expect=2).err
            assert "is starting" in invoke("on-call", "cause", "deploy/a", "--id", second.id, expect=2).err
    assert "there is no drill ../x" in invoke("on-call", "cancel", "--id", "../x", expect=2).err


def test_a_holder_that_died_is_reported(invoke):
    (Mailbox.create().folder / "log").write_text("MemoryError")
    assert "has died. MemoryError" in invoke("on-call", "finish", expect=1).err


def test_after_the_drill_its_env_file_says_so_and_keeps_kubectl_from_the_users_context(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEDRILL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(shutil, "which", lambda name: name)
    (home := tmp_path / "home").mkdir()
    (home / KUBECONFIG_FILE).touch()
    mailbox = Mailbox.create()
    write_profile(SimpleNamespace(home=home, variables={}), mailbox.env_file)

    def sourced():
        script = f"KUBECONFIG=the-users; . {mailbox.env_file}; echo $? $KUBECONFIG"
        done = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
        return done.stdout.split(), "is over" in done.stderr

    assert sourced() == (["0", str(home / KUBECONFIG_FILE)], False)
    for folder in (home, mailbox.folder):
        shutil.rmtree(folder)
    assert sourced() == (["1", str(home / KUBECONFIG_FILE)], True)
    with pytest.raises(BadInput, match="no drill is open"):
        Mailbox.find(None)
