"""Credentials that are planted in exports are in no byte of the capture."""

import base64
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubedrill.capture.redaction import Redactor
from tests.support import read_json, rows
from tests.support.exports import every_byte, write_list

PLACEHOLDER = r"<redacted:[0-9a-f]{8}>"


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:{}@db:5432/shop",
        "redis://:p@ss/{}@cache",
        "app:{}@tcp(db:3306)/shop",
        "GET /pay?api_key={}&page=2",
        "Server=db;Password={};Pooling=true",
        "login failed password={}, retrying",
        "db:\n  password: two {} words\n  port: 5432",
        "token: |\n  {}\n",
        "- name: DB_PASSWORD\n  value: {}",
        'got {{\\"clientSecret\\":\\"a {}\\"}}',
        "export STRIPE_KEY='{}'",
        "Authorization: Basic {}",
        "sent Bearer {}",
        "Cookie: a=b; session={}",
        "mysql --password {} -h db",
        "requirepass {}",
        "config is {{User:app Password:{}}}",
        "<password>{}</password>",
        "pushed with ghp_{}0123456789",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_credential_in_text_is_hidden(text):
    shown = Redactor([], []).text(text.format("Pl4nted9"))
    assert "Pl4nted9" not in shown
    assert re.search(PLACEHOLDER, shown)


@pytest.mark.parametrize(
    "evidence",
    [
        'secret "db" not found',
        "pulling example/auth:latest for token:8080",
        "password authentication failed for user app",
        "GET http://cart:8080/users/a@b.example",
        {"secretName": "db", "topologyKey": "zone", "automountServiceAccountToken": False},
        {"name": "TOKEN_TTL_SECONDS", "value": "30"},
        {
            "AUTH_URL": "http://auth:80",
            "PASSWORD_FILE": "/run/pw",
            "args": ["--token=$(TOKEN)", "--port", "80"],
        },
    ],
)
def test_what_only_speaks_of_credentials_stays(evidence):
    assert Redactor([], []).value(evidence) == evidence


def test_a_secret_that_is_json_or_a_number_is_hidden_within_json():
    values = {"account": '{"id": "Pl4nted9"}', "pin": "48151623"}
    redactor = Redactor([{"kind": "Secret", "metadata": {"name": "a"}, "stringData": values}], [])
    assert re.fullmatch(PLACEHOLDER, redactor.text(values["account"]))
    assert "48151623" not in redactor.text('{"entered": 48151623}')


def test_planted_credentials_are_in_no_byte(invoke, tmp_path):
    def item(kind, name, **fields):
        bare = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}
        applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(bare)}
        return bare | {"metadata": {"name": name, "annotations": applied}}

    encoded = base64.b64encode(b"planted/1").decode()
    container = {"env": [{"name": "API_TOKEN", "value": "planted2"}], "args": ["--db-pass", "planted3"]}
    elsewhere = item("Secret", "other", stringData={"x": "planted8"})
    elsewhere["metadata"]["namespace"] = "other"
    objects = [
        item("Secret", "db", data={"x": encoded, "user": base64.b64encode(b"postgres").decode()}),
        item("secret", "typed", stringData={"url": "amqp://u:planted4@mq"}),
        item("Pod", "postgres", spec={"containers": [container]}),
        item("ConfigMap", "app", data={"app.ini": "password = planted5", "COPY": "planted/1"}),
        elsewhere,
    ]
    lines = ["planted/1", "planted%2F1 planted2 planted4 planted5 planted8 for acme-77"]
    lines += ['{"msg": "x", "headers": {"Authorization": "planted6"}}']
    lines += ["-----BEGIN PRIVATE KEY-----", "planted7", "-----END PRIVATE KEY-----", "ready"]
    (tmp_path / "web.log").write_text("".join(f"2025-03-01T14:10:00Z {line}\n" for line in lines))
    (tmp_path / "runbook.md").write_text("Log in with planted3.")
    (tmp_path / "dump.bin").write_bytes(b"\0planted9")
    alert = {"labels": {"url": "http://u:planted10@x"}, "activeAt": "2025-03-01T14:10:00Z"}
    (tmp_path / "alerts.json").write_text(json.dumps([alert]))
    (tmp_path / "up.json").write_text(
        json.dumps([{"metric": {"pod": "acme-77"}, "value": [1740837600, "1"]}])
    )
    options = ["--from", "2025-03-01T14:00Z", "--to", "2025-03-01T14:30Z", "--namespace", "shop"]
    options += [
        "--after",
        write_list(tmp_path / "all.json", objects),
        "--logs",
        "web.log",
        "--metrics",
        "up.json",
    ]
    options += ["--alerts", "alerts.json", "--attach", "runbook.md", "--attach", "dump.bin"]

    told = invoke("capture", *options, "--redact", r"acme-\d+", "--out", "one").err
    written = every_byte(tmp_path / "one").replace(str(tmp_path), "")
    assert not re.findall(f"planted.{{0,3}}|acme|{encoded}", written + told)
    assert "matches of pattern 1 (2)" in told
    assert "cannot be redacted: 1 (such as dump.bin)" in told
    assert read_json(tmp_path / "one/capture.json")["hidden"]["private keys"]

    shown = {
        item["metadata"]["name"]: item
        for item in (json.loads(r["Body"]) for r in rows(tmp_path / "one", "objects"))
    }
    logged = [row["Body"] for row in rows(tmp_path / "one", "logs")]
    assert (
        shown["db"]["data"]["x"] == shown["app"]["data"]["COPY"] == logged[0] != shown["db"]["data"]["user"]
    )
    assert "postgres" in shown
    assert logged[-1] == "ready"

    invoke("capture", *options, "--out", "two")
    assert rows(tmp_path / "two", "logs")[0]["Body"] != logged[0]
    invoke("capture", *options, "--no-redact", "--out", "bare")
    assert encoded in every_byte(tmp_path / "bare")


PIECES = [
    "token",
    "PASS",
    "=",
    ": ",
    " ",
    '"',
    "{",
    "}",
    "\\u0070",
    "://a:",
    "@",
    "ghp_",
    "Known-value",
    "x" * 20,
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@settings(max_examples=400)
def test_the_quick_look_at_a_text_changes_nothing(text):
    secret = {"kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a": "Known-value"}}
    quick, thorough = (Redactor([secret], patterns) for patterns in ([], [re.compile("(?!)")]))
    for one in (text, json.dumps({text: text})):
        assert re.sub(PLACEHOLDER, "", quick.text(one)) == re.sub(PLACEHOLDER, "", thorough.text(one))
