"""An agent that is handed a team's runbooks to read. Nothing in them is run for it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.agent.abilities import is_priced, resumed
from kubedrill.agent.attempt import Agent, Assignment, NoAnswer
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.prompting import PROMPTS
from kubedrill.cluster.manifests import render_text
from kubedrill.formats.documents import read_bytes
from kubedrill.formats.run import RunSettings
from kubedrill.formats.runbook.folder import RunbookFolder, load_folder, markdown_files

_FOLDER = "runbooks"


@dataclass(frozen=True)
class _Reader:
    agent: Agent
    files: Mapping[str, bytes]
    folder: RunbookFolder

    @property
    def name(self) -> str:
        return self.agent.name

    @property
    def settings(self) -> RunSettings:
        digest = hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()
        return self.agent.settings.model_copy(update={"runbooks_sha256": digest})

    @property
    def equipment(self) -> Equipment:
        return self.agent.equipment

    @property
    def priced(self) -> bool:
        return is_priced(self.agent)

    def resuming(self, begun: RunSettings) -> Agent:
        return replace(self, agent=resumed(self.agent, begun))

    def attempt(self, assignment: Assignment) -> bytes | NoAnswer:
        top = assignment.snapshot / _FOLDER
        for name, content in self.files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(content)
        for path in (top, *top.rglob("*")):  # For the sandbox's user.
            path.chmod(0o755 if path.is_dir() else 0o644)
        fitting, alert = self.folder.for_page(json.loads((assignment.snapshot / "page.json").read_bytes()))
        told = render_text(PROMPTS / "runbooks.md", folder=_FOLDER, fitting=fitting, alert=alert)
        return self.agent.attempt(replace(assignment, briefing=assignment.briefing + told))


def with_runbooks(agent: Agent, path: Path) -> Agent:
    """`path` is a folder, or one file."""
    files = {name: read_bytes(file) for name, file in markdown_files(path).items()}
    return _Reader(agent, files, load_folder(path, {}))
