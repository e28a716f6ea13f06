"""The kind, kubectl and helm programs for this machine."""

import hashlib
import urllib.request
from pathlib import Path

from kubedrill.cluster import tools
from kubedrill.formats.errors import KubedrillError

# Where conda-forge's kind is not locked, the same version comes from kind's own release.
KIND_VERSION = "0.31.0"
NODE_IMAGE = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48"
RELEASES = "https://github.com/kubernetes-sigs/kind/releases/download"
KIND_BUILDS = {
    "linux-aarch64": ("linux-arm64", "8e1014e87c34901cc422a1445866835d1e666f2a61301c27e722bdeab5a1f7e4"),
    "osx-64": ("darwin-amd64", "a8b3cf77b2ad77aec5bf710d1a2589d9117576132af812885cad41e9dede4d4e"),
    "osx-arm64": ("darwin-arm64", "88bf554fe9da6311c9f8c2d082613c002911a476f6b5090e9420b35d84e70c5c"),
}


def kubectl(progress: tools.Progress = lambda _: None) -> Path | None:
    """For the user's convenience, where it is locked. kubedrill itself has no need of it."""
    locked = tools.lock_file("clients", tools.host_subdir()).exists()
    return tools.host_tools("clients", progress) / "bin/kubectl" if locked else None


def helm(progress: tools.Progress = lambda _: None) -> Path | None:
    """Where it is locked."""
    locked = tools.lock_file("helm", tools.host_subdir()).exists()
    return tools.host_tools("helm", progress) / "bin/helm" if locked else None


def kind(progress: tools.Progress) -> Path:
    if beside := kubectl(progress):
        return beside.with_name("kind")
    build, sha256 = KIND_BUILDS[tools.host_subdir()]
    url = f"{RELEASES}/v{KIND_VERSION}/kind-{build}"

    def fetch(folder: Path) -> None:
        progress(f"Fetching kind {KIND_VERSION}")
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                program = response.read()
        except OSError as error:
            raise KubedrillError(f"could not fetch {url}: {error}") from error
        if hashlib.sha256(program).hexdigest() != sha256:
            raise KubedrillError(f"{url} is not the file that is pinned: its SHA-256 differs")
        (folder / "kind").write_bytes(program)
        (folder / "kind").chmod(0o755)

    return tools.cached(f"tools/kind-{sha256[:12]}", fetch) / "kind"
