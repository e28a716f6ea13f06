"""The folder through which the `on-call` commands talk to the background process that holds their drill."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput

# The holder writes progress, page and result. The commands write the others.
type Message = Literal["progress", "page", "causes", "finish", "cancel", "result"]


@dataclass(frozen=True)
class Mailbox:
    """It holds nothing of the scenario. Its holder keeps `lock` for as long as it lives."""

    folder: Path

    @classmethod
    def create(cls) -> "Mailbox":
        (folder := _parent() / secrets.token_hex(3)).mkdir(mode=0o700, parents=True)
        return cls(folder)

    @classmethod
    def find(cls, name: str | None) -> "Mailbox":
        """The named one, or else the only one."""
        known = {folder.name: cls(folder) for folder in sorted(_parent().glob("*/"))}
        if name is not None:
            if found := known.get(name.strip().lower()):
                return found
            raise BadInput(f"there is no drill {name}. Open ones: {', '.join(known) or 'none'}.")
        candidates = [one for one in known.values() if one.is_held] or list(known.values())
        if not candidates:
            raise BadInput("no drill is open. Start one with `kubedrill on-call start`.")
        if len(candidates) > 1:
            raise BadInput(
                f"several drills are open. Name one with --id: {', '.join(one.id for one in candidates)}."
            )
        return candidates[0]

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def env_file(self) -> Path:
        """It outlives the drill. Without it, an agent's late kubectl would reach the user's own cluster."""
        return self.folder.with_suffix(".env")

    @property
    def lock(self) -> FileLock:
        return FileLock(self.folder / "lock")

    @property
    def is_held(self) -> bool:
        try:
            with self.lock.acquire(timeout=0.2):  # Another command may be looking too.
                return False
        except Timeout:
            return True

    def put(self, name: Message, content: Json) -> None:
        paths.replace_file(self.folder / f"{name}.json", json.dumps(content))

    def remove(self, *names: Message) -> None:
        for name in names:
            (self.folder / f"{name}.json").unlink(missing_ok=True)

    def get(self, name: Message) -> Json | None:
        file = self.folder / f"{name}.json"
        try:
            return dict(json.loads(file.read_bytes()))
        except FileNotFoundError:
            return None


def _parent() -> Path:
    return paths.cache() / "on-call"
