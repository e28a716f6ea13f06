import json

import pytest

WINDOW = ("--from", "2025-03-01T14:00Z", "--to", "2025-03-01T14:30Z", "--namespace", "shop")


@pytest.fixture
def capture(invoke, tmp_path):
    def run(*options, expect=0, out="incident", **files):
        for name, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text, newline="")
            options += (f"--{name}", name)
        return invoke("capture", *WINDOW, "--out", out, *options, expect=expect).err

    return run
