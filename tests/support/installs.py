"""kubedrill as users install it, with no checkout in reach."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import CHECKOUT

UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def wheel(folder):
    run(
        UV, "--quiet", "build", "--python", sys.executable, "--out-dir", folder, CHECKOUT
    )  # By way of the sdist.
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository whose one commit is the working tree."""
    skipped = [line.strip("/") for line in (CHECKOUT / ".gitignore").read_text().split()]
    shutil.copytree(CHECKOUT, folder, ignore=shutil.ignore_patterns(".git", *skipped))
    git = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Test"]):
        run(*git, *step)
    return f"git+{folder.as_uri()}"


def install(source, environment, python=sys.executable):
    """The installed command."""
    run(UV, "--quiet", "venv", "--python", python, environment)
    run(UV, "--quiet", "pip", "install", "--python", environment, "--compile-bytecode", source)
    return environment / "bin/kubedrill"
