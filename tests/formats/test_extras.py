import json
import shlex
import sys

import pytest

from kubedrill.formats.errors import BadInput
from kubedrill.formats.extras import require_extra


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (None, ["kubedrill[x]"]),
        ({"url": "file:///my%20code/kubedrill", "dir_info": {}}, ["/my code/kubedrill[x]"]),
        ({"url": "file:///code", "dir_info": {"editable": True}}, ["-e", "/code[x]"]),
        (
            {"url": "https://git.invalid/k", "vcs_info": {"vcs": "git", "commit_id": "ab"}},
            ["kubedrill[x] @ git+https://git.invalid/k@ab"],
        ),
        (
            {"url": "http://localhost/checkout", "archive_info": {}},
            ["kubedrill[x] @ http://localhost/checkout"],
        ),
    ],
)
def test_the_command_installs_from_where_kubedrill_came(tmp_path, monkeypatch, origin, source):
    (record := tmp_path / "kubedrill-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: kubedrill\n")
    if origin:
        (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(BadInput, match="This needs the extra x") as refusal:
        require_extra("x", "absent.module", "This")
    command = shlex.split(str(refusal.value).partition("Install it with: ")[2])
    assert command == [sys.executable, "-m", "uv", "pip", "install", *source]
