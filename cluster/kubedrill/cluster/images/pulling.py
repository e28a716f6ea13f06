"""Pulling an image where there is no Docker engine. crane does it, with the credentials of `docker login`."""

import subprocess
from pathlib import Path

from kubedrill.cluster import tools
from kubedrill.formats.errors import BadInput
from kubedrill.formats.text import plain

_PULL_SECONDS = 1800


def pulled(reference: str, progress: tools.Progress) -> Path:
    """An archive as `docker save` writes it. Like Docker, this asks no registry for an image that it has."""

    def pull(folder: Path) -> None:
        if not tools.lock_file("crane", tools.host_subdir()).exists():
            raise BadInput(f"on {tools.system()} it takes a Docker engine to pull it, and none answers")
        crane = tools.host_tools("crane", progress) / "bin/crane"
        progress(f"Pulling {reference}")
        try:
            done = subprocess.run(
                [crane, "pull", "--platform=linux/amd64", "--", reference, folder / "image.tar"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PULL_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise BadInput(f"the pull did not end in {_PULL_SECONDS // 60} minutes") from error
        if done.returncode:
            raise BadInput(plain(" ".join(done.stderr.rpartition("Error: ")[2].split())[:500]))

    return tools.cached(f"pulled/{tools.fingerprint(reference)}", pull) / "image.tar"
