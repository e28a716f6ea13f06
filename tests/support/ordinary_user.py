"""A user who is not root, and has a kubedrill of their own. No account is added to the machine."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from kubedrill.cluster import tools
from tests.support import installs, kubedrill

USER = 4321
ACCOUNT = f"tester:x:{USER}:{USER}::/nonexistent:/bin/sh"
SUBORDINATE_IDS = "tester:300000:65536"


@contextmanager
def home():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def install(home):
    """The command. Root's own Python may lie where no other user can read it."""
    python = shutil.copytree(tools.host_tools("python", print), home / "python", symlinks=True) / "bin/python"
    return installs.install(installs.wheel(home / "dist"), home / "environment", python)


def environment():
    return {k: v for k, v in os.environ.items() if not k.startswith(("KUBEDRILL_", "XDG_", "UV_CACHE"))}


def hand_over(home, program):
    """The user's cache is filled too."""
    os.chown(home, USER, USER)
    own = environment() | {"HOME": str(home)}
    kubedrill("build", program=program, cwd=home, env=own, user=USER, group=USER, extra_groups=[])
