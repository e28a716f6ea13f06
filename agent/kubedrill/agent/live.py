"""A sandbox whose commands have kubectl, curl and promql for one live incident."""

import json
import shlex
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from kubedrill.agent.sandbox import PROGRAMS, CommandResult, Limits, Sandbox, Workspace
from kubedrill.formats.documents import Json

KUBECONFIG_FILE = "kubeconfig"
TOOLS = "on-call"
OWN_PROGRAMS = Path(__file__).with_name("on_call")
_PLACES = {
    "promql.py": "bin/promql",
    "unattended.py": "unattended/kubectl",
    "stepper.py": "stepper.py",
    "steps.bashrc": "steps.bashrc",
}


def furnish(folder: Path) -> None:
    """Adds our programs to a folder that has bin/kubectl."""
    for name, place in _PLACES.items():
        (folder / place).parent.mkdir(exist_ok=True)
        shutil.copyfile(OWN_PROGRAMS / name, folder / place).chmod(0o755)
    # What a runbook for OpenShift asks of oc is mostly kubectl's.
    shutil.copy(folder / "unattended/kubectl", folder / "unattended/oc")


def write_home(home: Path, kubeconfig: Json, page: list[Json]) -> None:
    _write(home / KUBECONFIG_FILE, yaml.safe_dump(kubeconfig))
    write_page(home, page)


def write_page(home: Path, page: list[Json]) -> None:
    _write(home / "page.json", json.dumps(page, indent=2))


def _write(file: Path, text: str) -> None:
    file.write_text(text, encoding="utf-8")
    file.chmod(0o644)  # For the sandbox's user. The folder around it is closed.


@dataclass
class Live:
    """`tools` is a furnished folder named TOOLS. What is shown as the snapshot holds KUBECONFIG_FILE."""

    sandbox: Sandbox
    tools: Path
    variables: Mapping[str, str]
    name: str = "live"

    @contextmanager
    def workspace(self, snapshot: Path, programs: Sequence[Path] = ()) -> Iterator[Workspace]:
        variables = {**self.variables, "no_proxy": "localhost,127.0.0.1"}
        # kubectl gets a copy, since `kubectl config` writes.
        preamble = (
            f"mkdir -p .kube; [ -e .kube/config ] || cat {KUBECONFIG_FILE} >.kube/config\n"
            f"export PATH={PROGRAMS}/{TOOLS}/bin:$PATH {shlex.join(map('='.join, variables.items()))}\n"
        )
        with self.sandbox.workspace(snapshot, [*programs, self.tools]) as workspace:
            yield _Prepared(workspace, preamble)


@dataclass(frozen=True)
class _Prepared:
    workspace: Workspace
    preamble: str

    def run(self, command: str, stdin: bytes, limits: Limits, stop: threading.Event) -> CommandResult:
        return self.workspace.run(self.preamble + command, stdin, limits, stop)

    def read(self, name: str, limit: int) -> bytes:
        return self.workspace.read(name, limit)
