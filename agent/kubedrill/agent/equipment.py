"""What a `cmd:` agent brings into its sandbox: files or an image, variables, and hosts that it may reach."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import certifi

from kubedrill.agent import gateway
from kubedrill.agent.sandbox import ENVIRONMENT, PROGRAMS
from kubedrill.agent.truth_files import telling
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import file_sha256

_SECRET = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8
_UNSTABLE = ("__pycache__", ".git")


@dataclass(frozen=True)
class Equipment:
    files: Sequence[Path] = ()
    image: str | None = None
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    hosts: Sequence[str] = ()

    @classmethod
    def gather(
        cls, files: Sequence[Path], image: str | None, names: Sequence[str], hosts: Sequence[str]
    ) -> "Equipment":
        for name in names:
            if not name.isidentifier():
                raise BadInput("--env takes a variable's name alone. Its value comes from your environment.")
            if name not in os.environ:
                raise BadInput(f"--env {name}: that variable is not set")
        placed = [Path(os.path.abspath(path)) for path in files]  # noqa: PTH100 - A link keeps its own name.
        if len({path.name for path in placed}) < len(placed):
            raise BadInput(f"two of --file have the same name, and each goes to {PROGRAMS}/NAME")
        return cls(placed, image, {name: os.environ[name] for name in names}, sorted(set(map(_host, hosts))))

    @property
    def programs(self) -> list[Path]:
        return [*self.files, *([Path(certifi.where())] if self.hosts and not self.image else [])]

    @property
    def environment(self) -> dict[str, str]:
        network = {}
        if self.hosts:
            names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
            network = dict.fromkeys(names, f"http://127.0.0.1:{gateway.PORT}")
            network |= {} if self.image else {"SSL_CERT_FILE": f"{PROGRAMS}/{self.programs[-1].name}"}
        return {**ENVIRONMENT, **network, **self.variables}

    def gateway(self, side: str, socket_file: str) -> list[str]:
        """A command line that starts one side of the gateway."""
        return ["python3", "-I", "-c", Path(gateway.__file__).read_text(), side, socket_file, *self.hosts]

    def redacted(self, text: bytes) -> bytes:
        for name, value in self.variables.items():
            if _SECRET.search(name) and len(value) >= _SHORTEST_SECRET:
                text = text.replace(os.fsencode(value), f"[{name}]".encode())
        return text

    def require_outside(self, run: Path) -> None:
        """A run that holds no truth yet will, by the time of its second trial."""
        for top in self.files:
            if run.resolve().is_relative_to(top.resolve()):
                raise BadInput(
                    f"--out {run} is within --file {top}, and an agent may see no truth. Choose another."
                )

    def files_sha256(self) -> str | None:
        digest = hashlib.sha256()
        for top in sorted(self.files, key=lambda path: path.name):
            if not top.exists():
                raise BadInput(f"--file {top} does not exist")
            for path in (top, *sorted(top.rglob("*"))):
                if what := telling(path):
                    raise BadInput(f"--file {top}: {path} is {what}, and an agent may see no truth")
                name = path.relative_to(top.parent)
                if path.is_file() and not set(name.parts).intersection(_UNSTABLE):
                    digest.update(os.fsencode(f"{name} {file_sha256(path)}\n"))
        return digest.hexdigest() if self.files else None


def _host(given: str) -> str:
    try:
        address = gateway.address(given.strip())
    except ValueError:
        address = ""
    if not re.fullmatch(r"([\w.-]+|\[[\da-f:]+\]):\d+", address):
        raise BadInput(f"--allow-host {given} is not HOST, HOST:PORT or a URL")
    if address == f"localhost:{gateway.PORT}":
        raise BadInput(
            f"--allow-host {given}: the sandbox's proxy has that port. Serve the model on another."
        )
    return address
