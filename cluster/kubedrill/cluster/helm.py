"""Runs Helm: to read a team's chart, and to make a real release of a plan's objects.

A stored plan is played without its chart. So the chart that is installed holds the plan's objects word
for word, and has no values.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from kubedrill.cluster import clients
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.manifests import READY_SECONDS
from kubedrill.cluster.waiting import stretched
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.plan import HelmRelease

MANAGER = "helm"
HOOK = "helm.sh/hook"
RECORD_TYPE = "helm.sh/release.v1"  # Of the Secrets in which Helm keeps a release's history.
_RELEASE_NAME = "meta.helm.sh/release-name"
_GRACE_SECONDS = 30


def release_of(item: Json) -> str | None:
    name: str | None = item.get("metadata", {}).get("annotations", {}).get(_RELEASE_NAME)
    return name


def hooks_of(item: Json) -> set[str]:
    """The moments at which Helm makes it, such as `pre-install`. None, if it is no hook."""
    listed = str((item["metadata"].get("annotations") or {}).get(HOOK, ""))
    return {moment.strip().lower() for moment in listed.split(",")} - {""}


def in_release(item: Json, release: str, namespace: str) -> Json:
    """With the marks that Helm would give it."""
    metadata = item["metadata"]
    notes = {_RELEASE_NAME: release, "meta.helm.sh/release-namespace": namespace}
    marks = {
        "annotations": metadata.get("annotations", {}) | notes,
        "labels": metadata.get("labels", {}) | {"app.kubernetes.io/managed-by": "Helm"},
    }
    return item | {"metadata": metadata | marks}


def read(*arguments: str | Path) -> bytes:
    """What a command that needs no cluster prints. It has the user's repositories and registry logins."""
    try:
        return _run(arguments, dict(os.environ) | {"KUBECONFIG": os.devnull})
    except KubedrillError as error:
        raise BadInput(str(error)) from error


def install(kube: Kube, release: HelmRelease, namespace: str, objects: list[Json]) -> None:
    """Its hooks run, and are waited for."""
    _release(kube, release, namespace, objects, "install", f"--timeout={stretched(READY_SECONDS):.0f}s")


def record_upgrade(kube: Kube, release: HelmRelease, namespace: str, objects: list[Json]) -> None:
    """A new revision, for objects that are so already. A hook that the fault stops would fail it."""
    _release(kube, release, namespace, objects, "upgrade", "--no-hooks")


def _release(kube: Kube, release: HelmRelease, namespace: str, objects: list[Json], *command: str) -> None:
    with paths.temporary() as folder:
        _write_chart(chart := folder / "chart", release, objects)
        (kubeconfig := folder / "kubeconfig").touch(0o600)
        kubeconfig.write_text(json.dumps(_kubeconfig(kube)))
        # Server-side apply would quarrel with the changes that are made beside Helm.
        options = [f"--namespace={namespace}", "--server-side=false", "--disable-openapi-validation"]
        _run([*command, *options, release.name, chart], {"HOME": str(folder), "KUBECONFIG": str(kubeconfig)})


def _write_chart(folder: Path, release: HelmRelease, objects: list[Json]) -> None:
    (templates := folder / "templates").mkdir(parents=True)
    about = {"name": release.chart, "version": release.version, "appVersion": release.app_version}
    (folder / "Chart.yaml").write_text(json.dumps({"apiVersion": "v2"} | about))
    for number, item in enumerate(objects):
        # Two braces meet only within a string, where they must not start a template's action.
        text = json.dumps(item, indent=1, ensure_ascii=False).replace("{{", r"{\u007b")
        (templates / f"{number:03}-{item['kind'].lower()}.yaml").write_text(text, encoding="utf-8")


def _kubeconfig(kube: Kube) -> Json:
    settings, header = kube.settings, kube.authorization()
    cluster = {"server": settings.host, "certificate-authority": settings.ssl_ca_cert}
    user = {
        "client-certificate": settings.cert_file,
        "client-key": settings.key_file,
        "token": header and header.split()[-1],
    }
    return {
        "clusters": [{"name": "one", "cluster": cluster | {"tls-server-name": settings.tls_server_name}}],
        "users": [{"name": "one", "user": user}],
        "contexts": [{"name": "one", "context": {"cluster": "one", "user": "one"}}],
        "current-context": "one",
    }


def _run(arguments: Sequence[str | Path], environment: dict[str, str]) -> bytes:
    try:
        done = subprocess.run(
            [_program(), *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=stretched(READY_SECONDS + _GRACE_SECONDS),
        )
    except subprocess.TimeoutExpired as error:
        raise KubedrillError(f"helm {arguments[0]} did not end in {error.timeout:g} s") from error
    if done.returncode:
        raise KubedrillError(f"helm {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _program() -> Path:
    if not (found := clients.helm() or shutil.which("helm")):
        raise BadInput("a chart takes Helm 4, and there is no helm on PATH")
    return Path(found)
