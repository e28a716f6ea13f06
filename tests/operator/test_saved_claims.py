"""The two claims that are read off a saved snapshot."""

import base64

import pytest

from kubedrill.evaluation.leaks import clean
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.scenario import Evidence
from kubedrill.operator.certificate.evidence import evident
from tests.support import by_scenario

PASSWORD = b"Tr0ub4dor-and-3"
SECRET = {
    "kind": "Secret",
    "metadata": {"name": "db"},
    "data": {"password": base64.b64encode(PASSWORD).decode(), "user": "c2hvcA=="},
}


def judge(snapshot):
    return clean(
        snapshot, scenario="quota-exhaustion", seed=48213, neighbours=["shop-zzzzzz"], objects=[SECRET]
    )


def test_a_real_snapshot_is_clean(recording):
    assert judge(by_scenario(recording)["quota-exhaustion"] / "snapshot").passed


@pytest.mark.parametrize(
    ("planted", "what"),
    [
        ("made by KubeDrill", "the word kubedrill"),
        ("fault-injector", "the word inject"),
        ("QUOTA_EXHAUSTION", "the scenario's name"),
        ('"seed": 48213', "the seed"),
        ("run-48213", "the seed"),
        ("http://cart.shop-zzzzzz", "another incident's namespace, shop-zzzzzz"),
        (PASSWORD.decode(), "a value of Secret db"),
        (SECRET["data"]["password"], "a value of Secret db"),
    ],
)
def test_a_leak_is_found(tmp_path, planted, what):
    (tmp_path / "log.tsv").write_text(f"before\t{planted}\tafter")
    part = judge(tmp_path)
    assert (part.passed, part.finding) == (False, f"log.tsv holds {what}")


def test_a_leak_in_a_files_name_is_found(tmp_path):
    (tmp_path / "pod_decoy-1_raw.tsv").touch()
    assert not judge(tmp_path).passed


def test_chance_is_no_leak(tmp_path):
    (tmp_path / "log.tsv").write_text(
        "shop took\t48213\t-----BEGIN CERTIFICATE-----\\nAAkopfAA\\n-----END CERTIFICATE-----"
    )
    assert judge(tmp_path).passed


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ({"source": "events", "contains": ["FailedCreate", "exceeded quota"]}, True),
        ({"source": "events", "about": "Deployment/gateway", "contains": ["exceeded quota"]}, False),
        ({"source": "objects", "about": "ResourceQuota/compute"}, True),
        ({"source": "objects", "about": "LimitRange/container-defaults"}, False),
        ({"source": "logs", "about": "cart", "contains": ["POST /carts"]}, True),
        ({"source": "logs", "about": "payment", "contains": ["POST /carts"]}, False),
        ({"source": "traces", "contains": ["Error", "Timeout"]}, False),
    ],
)
def test_evidence_counts_only_if_it_fits_and_follows_the_fault(recording, wanted, found):
    folder = IncidentFolder(by_scenario(recording)["quota-exhaustion"])
    record = folder.verified()
    root = record.plan.roots[0].model_copy(update={"evidence": [Evidence(**wanted)]})
    assert evident(folder.snapshot, [root], int(record.window.fault.timestamp() * 1e9)).passed == found
