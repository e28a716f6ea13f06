"""The programs of our own arm64 images, started under QEMU's user mode."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import certifi
import pytest

from kubedrill.agent import live_sandbox
from kubedrill.cluster import engine
from kubedrill.cluster.images import build, tars
from kubedrill.cluster.images.catalogue import catalogue
from tests.support.skips import skip_for_want_of

pytestmark = [pytest.mark.sandbox, pytest.mark.slow]

OURS = [
    name
    for name, image in catalogue().images.items()
    if "arm64" in image.architectures and not build.recipe(image, "arm64")[0]
]
SERVICES = ("CART", "CATALOG", "CHECKOUT", "INVENTORY", "PAYMENT")
# Every setting that any service reads. Each address is the sandbox's own loopback, where nothing listens.
SETTINGS = {
    **{f"{name}_URL": "http://127.0.0.1:9" for name in SERVICES},
    **dict.fromkeys(["PGHOST", "KUBERNETES_SERVICE_HOST", "VALKEY_HOST"], "127.0.0.1"),
    **dict.fromkeys([f"{name}_TIMEOUT_SECONDS" for name in ("HTTP", "CONNECT", "DB", "VALKEY")], "1"),
    **dict.fromkeys(["HTTP_RETRIES", "RETRY_BACKOFF_SECONDS", "DB_POOL_SIZE", "ORDERS_PER_SECOND"], "1"),
    **dict.fromkeys(["RETRY_ON", "VALKEY_PASSWORD", "LEDGER_SIGNING_KEY", "OTEL_SERVICE_NAME"], "any"),
    **dict.fromkeys(["TAX_RATES_CONFIGMAP", "SOURCE_CONFIGMAP"], "any"),
    "IDEMPOTENCY_KEY_SECONDS": "1",
    "KUBERNETES_SERVICE_PORT": "9",
    "SYSLOG_PORT": "5514",
    "VALKEY_URL": "redis://127.0.0.1:9",
    "PYTHONUNBUFFERED": "1",
}
# The arguments of those that are no service, and what each then prints.
OTHERS = {
    "infra/monitoring": (["monitoring.traffic"], "Running on"),
    "infra/operator": (["kubedrill.operator.service", "--help"], "--allow-cluster-wide"),
    "retail/batch": (["no-such-task"], "KeyError: 'no-such-task'"),
    "retail/config-sync": ([], "cannot sync from any"),
    "shop/toolbox": (["-c", "import platform; print(platform.machine())"], "aarch64"),
}


@pytest.fixture(scope="module")
def emulator():
    return shutil.which("qemu-aarch64-static") or skip_for_want_of("qemu-aarch64-static, of qemu-user-static")


@pytest.fixture(scope="module")
def store():
    return build.image_store("arm64", print, only=OURS)


@pytest.fixture(scope="module")
def unpacked(store, tmp_path_factory):
    """A root file system for each list of layers, which many images share."""
    roots, blobs = {}, store.blobs()

    def root_of(layers):
        if layers not in roots:
            roots[layers] = root = tmp_path_factory.mktemp("root")
            for digest in layers:
                with tarfile.open(blobs[digest]) as tar:
                    tar.extractall(root, filter="tar")
            (account := root / "var/run/secrets/kubernetes.io/serviceaccount").mkdir(parents=True)
            shutil.copyfile(certifi.where(), account / "ca.crt")
            for name in ("namespace", "token"):
                (account / name).write_text("any")
        return roots[layers]

    return root_of


def printed(emulator, root, command, variables, until):
    """What the program prints, up to that text or its end."""
    bubblewrap = build.sandbox_root(print) / "usr/local/bin/bwrap"
    walls = ["--unshare-all", "--die-with-parent", "--bind", root, "/", "--dev", "/dev", "--proc", "/proc"]
    walls += ["--ro-bind", emulator, "/emulator", "--chdir", "/app", "--clearenv"]
    walls += [word for name, value in variables.items() for word in ("--setenv", name, value)]
    lines, pipe = [], subprocess.PIPE
    with subprocess.Popen(
        [bubblewrap, *walls, "/emulator", *command], stdout=pipe, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout:
            lines.append(line)
            if until in line:
                process.kill()
    return "".join(lines)


@pytest.mark.parametrize("repository", OURS)
def test_an_images_program_starts(emulator, store, unpacked, repository):
    image, blobs = catalogue().images[repository], store.blobs()
    arguments, sign = OTHERS.get(repository, ([], "is listening on port"))
    for tag in (image.tags[0], *image.flawed):
        manifest = json.loads(blobs[store.tags()[f"{repository}:{tag}"]["digest"]].read_bytes())
        config = json.loads(blobs[manifest["config"]["digest"]].read_bytes())["config"]
        root = unpacked(tuple(layer["digest"] for layer in manifest["layers"]))
        program, *rest = config["Entrypoint"]
        variables = SETTINGS | dict(pair.split("=", 1) for pair in config["Env"])
        assert sign in printed(
            emulator, root, [f"/usr/local/bin/{program}", *rest, *arguments], variables, sign
        ), tag


def test_the_sandbox_gets_curl_and_the_node_images_kubectl(emulator, store, unpacked, monkeypatch):
    """No registry is in reach, so a file stands in for that kubectl."""

    def export(image, architecture, archive, _progress, only):
        assert (image.partition(":")[0], architecture) == ("kindest/node", "arm64")
        with tarfile.open(archive, "w") as tar:
            tars.add_file(tar, Path(only).name, b"a program", executable=True)

    monkeypatch.setattr(engine, "export", export)
    monkeypatch.setattr(live_sandbox, "NODE_IMAGE", "kindest/node:a-stand-in")
    tools = live_sandbox.tools_folder("arm64", print)
    assert (tools / "bin/kubectl").read_bytes() == b"a program"
    manifest = json.loads(store.blobs()[store.tags()["infra/monitoring:1.0.0"]["digest"]].read_bytes())
    root = unpacked(tuple(layer["digest"] for layer in manifest["layers"]))
    shutil.copytree(tools, root / "opt/on-call", symlinks=True)
    assert "aarch64" in printed(emulator, root, ["/opt/on-call/bin/curl", "--version"], {}, "Features")
