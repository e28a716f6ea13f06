"""Strict umasks, full disks, the files that desktops leave behind, and large sets."""

import errno
import json
import os
import shutil
import tracemalloc

import pytest

from kubedrill import api
from kubedrill.evaluation.audit import auditing, workers
from kubedrill.formats.trial import trials_in
from tests.support import by_scenario, released

LITTER = (".DS_Store", "Thumbs.db", "alerts/desktop.ini", "metrics/._pod_a.tsv", "._topology.json")


@pytest.mark.sandbox
@pytest.mark.parametrize("mask", [0o027, 0o077])
def test_an_agent_works_under_a_strict_umask(recording, tmp_path, invoke, mask):
    before = os.umask(mask)
    try:
        incident = shutil.copytree(
            by_scenario(recording)["quota-exhaustion"], tmp_path / "copy", copy_function=shutil.copyfile
        )
        invoke("eval", incident, "--repeats", 1, "--sandbox", "bubblewrap", "--out", "run")
    finally:
        os.umask(before)
    assert [trial.result.score for trial in trials_in(tmp_path / "run")] == [1]


@pytest.mark.sandbox
def test_a_full_tmpdir_gives_one_short_error(recording, invoke, monkeypatch):
    def full(_source, target):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), target)

    monkeypatch.setattr("kubedrill.agent.bubblewrap.link_or_copy", full)
    said = invoke("eval", recording, "--sandbox", "bubblewrap", "--out", "run", expect=2).err
    assert len(said) < 1000
    assert "No space left" in said
    assert "TMPDIR" in said


def test_what_a_desktop_leaves_in_a_snapshot_is_passed_over_and_shown_to_no_agent(tmp_path):
    def shown(incident):
        with incident.snapshot() as folder:
            return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())

    stored = released.unpack(tmp_path)
    for place in (by_scenario(stored / "run")["quota-exhaustion"], stored / "captured/cart-timeouts"):
        (clean,) = api.load_incidents(place)
        files = shown(clean)
        for name in LITTER:
            (place / "snapshot" / name).parent.mkdir(exist_ok=True)
            (place / "snapshot" / name).write_bytes(b"\0Bud1 kubedrill")
        (littered,) = api.load_incidents(place)
        assert (littered.sha256, shown(littered)) == (clean.sha256, files)
        assert auditing.audit(place).bad == []
        (place / "snapshot/.notes").touch()
        with pytest.raises(api.BadInput, match=r"\.notes differs"):
            api.load_incidents(place)


def test_a_loaded_set_does_not_hold_its_plans(tmp_path):
    run = released.unpack(tmp_path) / "run"
    api.load_incidents(run)  # What is cached once is not of the set.
    tracemalloc.start()
    try:
        incidents = api.load_incidents(run)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < sum(len(json.dumps(one.record.plan.model_dump())) for one in incidents) * 2


def test_an_audit_in_several_processes_finds_the_same(recorded, monkeypatch):
    (by_scenario(recorded)["broken-rollout"] / "snapshot/topology.json").write_text("{}")
    alone = auditing.audit(recorded)
    monkeypatch.setattr(workers, "_TASKS_FOR_A_WORKER", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(auditing, "vouched", None)  # Only this process is without it.
    assert auditing.audit(recorded) == alone
    assert len(alone.bad) == 1
