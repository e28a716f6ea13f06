"""The two claims that are read off a saved snapshot."""

import base64

import pytest

from kubedrill.evaluation.leaks import clean
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.plan import Change, OwnApp
from kubedrill.formats.scenario import Evidence
from kubedrill.operator.certificate.evidence import evident
from tests.support import by_scenario

PASSWORD = b"Tr0ub4dor-and-3"
SECRET = {
    "kind": "Secret",
    "metadata": {"name": "db"},
    "data": {"password": base64.b64encode(PASSWORD).decode(), "user": "c2hvcA=="},
}


CERTIFICATE = b"-----BEGIN CERTIFICATE-----\nMIIBAAkopfAA\n-----END CERTIFICATE-----\n"
SETTINGS = {
    "kind": "Secret",
    "metadata": {"name": "settings"},
    "data": {
        name: base64.b64encode(value).decode()
        for name, value in {"mode": b"production", "limit": b"10485760", "ca.crt": CERTIFICATE}.items()
    },
}


def judge(snapshot, **more):
    about = {"scenario": "quota-exhaustion", "seed": 48213, "neighbours": ["shop-zzzzzz"]}
    return clean(snapshot, **about, objects=[SECRET, SETTINGS], **more)


@pytest.fixture
def team_plan(recording):
    plan = IncidentFolder(by_scenario(recording)["quota-exhaustion"]).verified().plan
    return plan.model_copy(update={"app": OwnApp(name="blog", images=None, rules=[], data_check=None)})


def test_a_real_snapshot_is_clean(recording):
    assert judge(by_scenario(recording)["quota-exhaustion"] / "snapshot").passed


@pytest.mark.parametrize(
    ("planted", "what"),
    [
        ("made by KubeDrill", "the word kubedrill"),
        ("fault-injector", "the word inject"),
        ("newFaultInjector", "the word inject"),
        ("first\\ninjected", "the word inject"),
        ("chaostoolkit-deny-all", "the word chaos"),
        ("two decoys", "the word decoy"),
        ("kopf.zalando.org/last-handled", "the word kopf"),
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


@pytest.mark.parametrize(
    "text",
    [
        "shop took\t48213\t-----BEGIN CERTIFICATE-----\\nAAkopfAA\\n-----END CERTIFICATE-----",
        "starting dependency injection",
        "Microsoft.Extensions.DependencyInjection",
        '"sidecar.istio.io/inject": "false"',
        "Kopfzeile und Briefkopf",
        "token=aB3dE9xQ1zKopf/Wm7Tn2Lp0Vc8Rs5Yh4Gj6Uk",
        "http://cart.shop-zzzzzz2",
        f"caBundle: {SETTINGS['data']['ca.crt']}",
    ],
)
def test_chance_and_ordinary_text_are_no_leak(tmp_path, text):
    (tmp_path / "log.tsv").write_text(text)
    assert judge(tmp_path).observations["leaks"] == []


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("injected 3 headers; chaos mode is off; a decoy; Kopf", None),
        ("warning: quota exhaustion is near; random seed 48213; order-48213", None),
        ("running in production, at 1710485760123", None),
        ("postgres://app:production@db", "a value of Secret settings"),
        ('{\\"password\\": \\"production\\"}', "a value of Secret settings"),
        (f"x{PASSWORD.decode()}x", "a value of Secret db"),
        ("User-Agent: kubedrill/1", "the word kubedrill"),
        ("chaostoolkit-deny-all", "the word chaos"),
        ("shop-zzzzzz", "another incident's namespace, shop-zzzzzz"),
    ],
)
def test_a_teams_application_may_say_ordinary_words(tmp_path, team_plan, text, what):
    (tmp_path / "log.tsv").write_text(text)
    assert judge(tmp_path, plan=team_plan).observations["leaks"] == (
        [f"log.tsv holds {what}"] if what else []
    )


def test_a_word_that_a_change_brings_to_a_teams_application_is_a_leak(tmp_path, team_plan):
    signed = {"kind": "ConfigMap", "metadata": {"name": "a", "labels": {"by": "chaos-runner"}}}
    change = Change(before=None, after=signed, manager="helm")
    (tmp_path / "log.tsv").write_text("by: chaos-runner")
    plan = team_plan.model_copy(update={"triggers": [change]})
    assert judge(tmp_path, plan=plan).finding == "log.tsv holds the word chaos"
    assert judge(tmp_path, plan=plan.model_copy(update={"baseline": [change]})).passed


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
