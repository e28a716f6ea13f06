"""kubedrill works where it is installed, with no checkout in reach."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import CHECKOUT, kubedrill

UV = Path(sys.executable).with_name("uv")


def uv(*arguments):
    subprocess.run([UV, "--quiet", *arguments], check=True)


def wheel(folder):
    uv(
        "build", "--python", sys.executable, "--out-dir", folder, CHECKOUT
    )  # By way of the source distribution.
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_kubedrill_plays_and_scores(tmp_path, source):
    environment = tmp_path / "environment"
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, "--compile-bytecode", source(tmp_path / "dist"))
    done = kubedrill("run", "quota-exhaustion", program=environment / "bin/kubedrill", cwd=tmp_path)

    assert "/ResourceQuota/compute\n  score   1.00 in 3 of 3 trials" in done.stdout
    assert len(list(tmp_path.glob("runs/*/incidents/*/incident.json"))) == 1
