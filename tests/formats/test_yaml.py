"""What YAML means: in a manifest, and in a file of ours."""

import json

import pytest

from kubedrill.formats.documents import parse_yaml
from kubedrill.formats.errors import BadInput
from kubedrill.formats.manifest_yaml import yaml_documents

# As `kubectl label --local -o json` 1.34 prints them.
MEANINGS = {
    "10:30": "10:30", "1:2:3.5": "1:2:3.5", "y": True, "N": False, "yEs": "yEs", "OFF": False, "~": None,
    "0755": 493, "0o755": 493, "0x1F": 31, "08": 8, "1e3": 1000, "1.0": 1, "1.10": 1.1, "1_000": 1000,
    "1e999": "1e999", "500m": "500m", "2025-03-01": "2025-03-01", "=": "=", "'1'": "1", "!!str 5": "5",
    "!!binary aGk=": "hi", "{y: 1}": {"true": 1}, "{<<: {a: 1, b: 1}, b: 2}": {"a": 1, "b": 2},
}  # fmt: skip


def test_a_manifest_means_what_it_means_to_kubectl():
    (values,) = yaml_documents("".join(f"- {text}\n" for text in MEANINGS).encode(), "")
    assert json.dumps(values) == json.dumps(list(MEANINGS.values()))


def test_a_file_of_ours_has_no_base_60_and_no_key_twice(invoke, tmp_path):
    assert parse_yaml("{<<: {at: 1, b: 2}, at: 10:30}", "") == {"at": "10:30", "b": 2}
    (tmp_path / "mine.yaml").write_text("name: a\nfault:\n  kind: b\n  'kind': c\n")
    assert (
        "mine.yaml, line 4: kind is given twice, first on line 3"
        in invoke("export", "mine.yaml", expect=2).err
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "- &a0 x\n" + "".join(f"- &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "more than 50000 values",
        ),
        (f"- &a {'x' * 9000}\n" + "- *a\n" * 200, "larger than 1 MiB"),
        ("&a [*a]", "an alias holds itself"),
        ("- " * 500_000, "nested more than 100 deep"),
    ],
    ids=["values", "text", "cycle", "depth"],
)
def test_capture_refuses_a_manifest_past_a_limit(invoke, tmp_path, text, message):
    (tmp_path / "big.yaml").write_text(text)
    window = ("--from", "2025-03-01T14:00Z", "--to", "2025-03-01T14:30Z", "--namespace", "shop")
    assert message in invoke("capture", *window, "--after", "big.yaml", "--out", "out", expect=2).err


def test_an_export_may_be_larger_than_what_its_aliases_may_add():
    (values,) = yaml_documents(b"- &a x\n- *a\n- " + b"x" * (2 << 20), "")
    assert values[:2] == ["x", "x"]
    with pytest.raises(BadInput, match="its aliases"):
        yaml_documents(b"- &a " + b"x" * (2 << 20) + b"\n- *a", "")
