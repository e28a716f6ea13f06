"""A cluster's folder: its credentials, its nodes' disks, and all that is needed to clean up after it."""

import fcntl
import json
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from kubedrill.cluster.embedded import cgroups, layout, rootless


@dataclass(frozen=True)
class EmbeddedConfig:
    tools: str
    images: str
    logs: str
    cgroups: list[str]


@dataclass(frozen=True)
class State:
    folder: Path

    @property
    def lock(self) -> Path:
        """Locked for as long as the keeper lives. It holds the keeper's process id."""
        return self.folder / "keeper.pid"

    @property
    def kept(self) -> Path:
        """Exists once the cluster is ready, if it is meant to outlive the process that started it."""
        return self.folder / "kept"

    def save(self, settings: EmbeddedConfig) -> None:
        draft = self.folder / "settings.draft"
        draft.write_text(json.dumps(asdict(settings)))
        draft.rename(self.folder / "settings.json")

    def settings(self) -> EmbeddedConfig:
        return EmbeddedConfig(**json.loads((self.folder / "settings.json").read_text()))

    def groups(self, part: str = "") -> list[Path]:
        return [Path(group, part) for group in self.settings().cgroups]

    def is_alive(self) -> bool:
        try:
            with self.lock.open() as stream:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def remove(self) -> None:
        """The cluster's mounts lie in its own namespaces, and so go with its processes."""
        self.kept.unlink(missing_ok=True)
        if (self.folder / "settings.json").exists():
            cgroups.remove(self.groups())
        # The disks go first, so that the lock tells of the keeper until it is all but done.
        # Their files belong to the pods' users.
        removal = [*rootless.as_root(), "rm", "-rf", str(self.folder / "nodes")]
        subprocess.run(removal, env={"PATH": layout.search_path()}, capture_output=True)
        shutil.rmtree(self.folder, ignore_errors=True)
