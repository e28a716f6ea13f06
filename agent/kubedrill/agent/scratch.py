"""A folder of the host that an agent writes to, and may fill with anything."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from kubedrill.agent.sandbox import MIB, Limits


def overfilled(folder: Path, limits: Limits) -> str | None:
    """The limit that the folder is past. The agent may be changing it meanwhile."""
    pending, size, entries = [str(folder)], 0, 0
    while pending:
        try:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as listing:
                for entry in listing:
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_blocks * 512
                    entries += 1
                    if size > limits.scratch_bytes:
                        return f"it wrote more than {limits.scratch_bytes / MIB:g} MiB of files"
                    if entries > limits.scratch_entries:
                        return f"it made more than {limits.scratch_entries} files and folders"
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except OSError as error:
            return f"it made a folder that cannot be measured ({error.strerror})"
    return None


def remove(folder: Path) -> None:
    """`shutil.rmtree` runs out of stack in deep folders. Neither of these follows a link within."""
    subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
    subprocess.run(["rm", "-rf", folder], capture_output=True, check=False)
