"""Credentials that are planted in exports are in no byte of the capture."""

import base64
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubedrill.capture.redaction import Redactor
from kubedrill.capture.writer import Material
from kubedrill.formats.snapshot import log_row
from tests.support import credentials, read_json, rows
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
        "[{{password,{}}},{{user,guest}}]",
        "Credentials[ann:{}]",
        "smbclient //fs/share -U ann%{}",
        "etcdctl --user root:{} get /",
        "curl -u 'ann@example.com':'{}' http://api",
        "echo ann:{} | chpasswd",
        '<entry key="jdbc.password">{}</entry>',
        "sentinel auth-pass main {}",
        "FROM scratch\nENV DB_PASSWORD {}",
        "AUTH_SECRET={}",
        "password={{noop}}{}",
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


@pytest.mark.parametrize("seed", range(3))
def test_of_the_planted_credentials_no_more_than_three_in_a_hundred_show(tmp_path, seed):
    planted, left = credentials.left_in_clear(tmp_path, seed)
    assert planted >= 150
    assert len(left) <= 0.03 * planted, left
    assert [
        line for line in left if re.search("<<(word|phrase|human)", line)
    ] == []  # These are not by chance.


def test_harmless_lines_and_objects_stay(tmp_path):
    count, changed = credentials.hidden_wrongly(tmp_path)
    assert count > 90
    # Its `secretKey` holds the name of a key. In other objects, that field holds a key.
    assert [one for one in changed if '"kind":"ExternalSecret"' not in one] == []


@pytest.mark.parametrize("layers", range(5))
def test_under_layers_of_escapes_the_credential_alone_is_hidden(layers):
    def wrapped(value):
        text = json.dumps({"note": "a\tb", "password": value, "port": 5432})
        for _ in range(layers):
            text = f"sent {json.dumps(text)} ok"
        return text

    assert re.sub(PLACEHOLDER, "?", Redactor([], []).text(wrapped('two "Pl4nted9" words'))) == wrapped("?")


def database(password, image):
    variables = [{"name": "DB_PASSWORD", "value": password}, {"name": "CREDENTIALS", "value": "/keys/a.json"}]
    container = {
        "image": image,
        "env": variables,
        "volumeMounts": [{"mountPath": "/var/lib/postgresql/data"}],
    }
    return {"kind": "Pod", "metadata": {"name": "db"}, "spec": {"containers": [container]}}


@pytest.mark.parametrize(
    ("password", "image", "line", "shown"),
    [
        ("postgres", "postgres:17", "starting postgres", "starting postgres"),
        ("postgres", "db:1", "open /keys/a.json", "open /keys/a.json"),
        ("password", "db:1", "password authentication failed", "password authentication failed"),
        ("orders", "db:1", "GET /orders, orders.shop, orders:80", "GET /orders, orders.shop, orders:80"),
        ("orders", "db:1", "tried orders, twice", "tried ?, twice"),
        ("Pl4nted9", "db:1", "GET /a/Pl4nted9", "GET /a/?"),
    ],
)
def test_a_password_that_is_a_common_word_is_hidden_only_where_it_may_be_one(password, image, line, shown):
    redactor = Redactor([pod := database(password, image)], [])
    assert re.sub(PLACEHOLDER, "?", json.dumps(redactor.value(pod))) == json.dumps(database("?", image))
    assert re.sub(PLACEHOLDER, "?", redactor.text(line)) == shown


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
    "mysql -p",
    "%3D",
    "\u0130",
    "q8Zr2xK9vT4mW7pL",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@settings(max_examples=400)
def test_the_quick_look_at_a_text_changes_nothing(text):
    secret = {"kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a": "Known-value"}}
    quick, thorough = (Redactor([secret], patterns) for patterns in ([], [re.compile("(?!)")]))
    for one in (text, json.dumps({text: text})):
        assert re.sub(PLACEHOLDER, "", quick.text(one)) == re.sub(PLACEHOLDER, "", thorough.text(one))


TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
FIELDS = st.dictionaries(TEXTS | st.sampled_from(["name", "value"]), TEXTS, max_size=2)


@given(st.lists(st.tuples(TEXTS, FIELDS, FIELDS), min_size=1, max_size=4))
@settings(max_examples=150)
def test_rows_of_a_log_are_redacted_together_as_they_are_alone(cells):
    secret = {"kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a": "Known-value"}}
    redactor, blank = Redactor([secret], []), {"TraceId": "", "SpanId": "", "SeverityText": ""}
    logs = [
        log_row(0, body, LogAttributes=fields, ResourceAttributes=source, **blank)
        for body, fields, source in cells
    ]
    shown = redactor.material(Material(logs, [], [], logs, [], None, []))
    assert list(shown.logs) == shown.spans == [redactor.value(row) for row in logs]
