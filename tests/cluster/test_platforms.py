"""Other machines than this one: their pins, their images, and where their Docker engines listen."""

import hashlib
import io
import json
import platform
import subprocess
import sys
import tarfile
import tempfile
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer

import pytest
from docker import DockerClient
from elftools.elf.elffile import ELFFile

from kubedrill.cluster import clients, engine, tools
from kubedrill.cluster.images import build
from kubedrill.cluster.images.catalogue import catalogue
from kubedrill.cluster.kind import provider
from kubedrill.cluster.kind.provider import Kind
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.waiting import stretched
from kubedrill.formats.errors import BadInput, KubedrillError
from tests.support import CHECKOUT, installs

OWN_ON_ARM = ("infra/monitoring", "infra/operator", "shop/cart")


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")


def test_an_arm64_image_is_ours_or_else_pinned_upstream():
    images = {name: image for name, image in catalogue().images.items() if "arm64" in image.architectures}
    upstream = {name: found for name, image in images.items() if (found := build.recipe(image, "arm64")[0])}
    assert set(upstream) == {
        "infra/prometheus",
        "infra/workbench",
        "library/nginx",
        "library/postgres",
        "library/valkey",
    }
    assert all(len(found.image.partition("@sha256:")[2]) == 64 for found in upstream.values())
    assert not [name for name, image in catalogue().images.items() if build.recipe(image, "amd64")[0]]


def test_a_mac_takes_kind_from_its_release_only_if_the_hash_fits(mac, monkeypatch, tmp_path):
    (release := tmp_path / f"v{clients.KIND_VERSION}/kind-darwin-arm64").parent.mkdir()
    release.write_bytes(b"a program")
    monkeypatch.setenv("KUBEDRILL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(clients, "RELEASES", tmp_path.as_uri())
    with pytest.raises(KubedrillError, match="SHA-256 differs"):
        clients.kind(print)
    monkeypatch.setitem(
        clients.KIND_BUILDS, "osx-arm64", ("darwin-arm64", hashlib.sha256(b"a program").hexdigest())
    )
    assert clients.kind(print).read_bytes() == b"a program"
    assert f"kubernetes-kind-{clients.KIND_VERSION}-" in tools.lock_file("clients", "linux-64").read_text()


def test_an_unknown_platform_is_named(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    with pytest.raises(BadInput, match="this is Windows"):
        tools.host_subdir()


@pytest.fixture
def engine_at(monkeypatch):
    """A home folder in which something answers as an engine does. A socket's path must be short."""
    servers = []

    def listen(place, gibibytes, kernel="6.10-linuxkit"):
        about = {
            "ApiVersion": "1.45",
            "ServerVersion": "27.1",
            "Architecture": "aarch64",
            "MemTotal": gibibytes << 30,
            "KernelVersion": kernel,
        }

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(about).encode())

        (path := Path(home, place)).parent.mkdir(parents=True)
        servers.append(ThreadingUnixStreamServer(str(path), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()

    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        monkeypatch.setenv("HOME", home)
        for variable in ("DOCKER_HOST", "DOCKER_CONTEXT"):
            monkeypatch.delenv(variable, raising=False)
        # This machine's own engine, if it has one, must not be the one that answers.
        monkeypatch.setattr("docker.from_env", lambda **_: DockerClient(f"unix://{home}/none"))
        yield listen
        for server in servers:
            server.shutdown()
            server.server_close()


@pytest.mark.parametrize("place", [".docker/run/docker.sock", ".colima/default/docker.sock"])
@pytest.mark.parametrize(("gibibytes", "enough"), [(2, False), (8, True)])
def test_docker_desktop_and_colima_are_found_and_their_memory_is_checked(
    mac, engine_at, place, gibibytes, enough
):
    engine_at(place, gibibytes)
    checks = {check.name: check for check in Kind().checks()}
    assert checks["docker"].finding == f"27.1 for arm64, at unix://{Path.home() / place}"
    assert (checks["memory"].passed, checks["memory"].finding) == (
        enough,
        f"the engine has {gibibytes}.0 GiB",
    )
    assert engine.connect().environment()["DOCKER_HOST"].endswith(place)


@pytest.mark.parametrize(
    ("instances", "nodes", "is_local", "warned"),
    [(128, None, True, [True]), (128, 1, True, [False]), (512, None, True, [False]), (128, None, False, [])],
)
def test_too_few_inotify_instances_are_warned_of(
    engine_at, monkeypatch, tmp_path, instances, nodes, is_local, warned
):
    engine_at(".docker/run/docker.sock", 8, platform.release() if is_local else "6.10-linuxkit")
    (tmp_path / "max_user_instances").write_text(f"{instances}\n")
    (tmp_path / "max_user_watches").write_text("200000\n")
    monkeypatch.setattr(provider, "INOTIFY", tmp_path)
    checks = [check for check in Kind(ClusterOptions(nodes=nodes)).checks() if check.name == "inotify"]
    assert [check.warns for check in checks] == warned
    assert all(check.passed for check in checks)
    assert all(
        check.remedy.endswith("sysctl fs.inotify.max_user_instances=512") for check in checks if check.warns
    )


@pytest.mark.parametrize(
    ("factor", "seconds"), [("", 10), (" 2.5 ", 25), ("0.5", None), ("2,5", None), ("nan", None)]
)
def test_one_factor_stretches_the_deadlines(monkeypatch, factor, seconds):
    monkeypatch.setenv("KUBEDRILL_SLOWDOWN", factor)
    if seconds:
        assert stretched(10) == seconds
    else:
        with pytest.raises(BadInput, match="KUBEDRILL_SLOWDOWN is a number from 1 to 100"):
            stretched(10)


def test_no_engine_is_said_plainly(engine_at):
    (check,) = Kind().checks()
    assert (check.passed, check.finding) == (
        False,
        "no Docker engine answers at the current context (No such file or directory)",
    )


@pytest.mark.sandbox
@pytest.mark.slow
def test_the_pins_of_a_mac_resolve(tmp_path):
    """Linking its conda packages takes a Mac's codesign, so here they are only fetched."""
    records = [
        tools._record(line) for line in tools.lock_file("python", "osx-arm64").read_text().splitlines()
    ]
    assert any(record.file_name.startswith(f"python-{tools.PYTHON}.") for record in records)
    for record in records:
        with urllib.request.urlopen(record.url) as response:
            assert hashlib.file_digest(response, "sha256").digest() == record.sha256
    mac = ["--python-platform=aarch64-apple-darwin", "--only-binary=:all:", "--target", tmp_path]
    installs.run(
        installs.UV,
        "pip",
        "install",
        "--python",
        sys.executable,
        "--dry-run",
        *mac,
        "-r",
        CHECKOUT / "requirements.lock",
    )


@pytest.mark.sandbox
@pytest.mark.slow
def test_arm64_images_are_built_without_running_their_programs(monkeypatch, tmp_path):
    monkeypatch.setenv("KUBEDRILL_CACHE", str(tmp_path))
    started, popen = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen, "__init__", lambda p, c, **k: started.append(c[0]) or popen(p, c, **k)
    )
    store = build.image_store("arm64", print, only=OWN_ON_ARM)

    assert {Path(program).name for program in started} == {"python", "uv"}
    assert not [program for program in started if "layers" in Path(program).parts]
    machines, names = set(), set()
    for blob in filter(tarfile.is_tarfile, store.blobs().values()):
        with tarfile.open(blob) as tar:
            for entry in tar:
                names.add(entry.name)
                if entry.isreg() and (content := tar.extractfile(entry).read()).startswith(b"\x7fELF"):
                    machines.add(ELFFile(io.BytesIO(content)).get_machine_arch())
    assert machines == {"AArch64"}
    assert "lib64/ld-linux-aarch64.so.1" in names
    assert "usr/local/lib/python3.13/site-packages/asyncpg/__pycache__/pool.cpython-313.pyc" in names


@pytest.mark.docker
def test_an_upstream_image_becomes_one_layer(docker, monkeypatch, tmp_path):
    """The engine's own copy of an image stands in for one that it would pull."""
    store = build.image_store(docker.architecture, print, only=["library/valkey"])
    (name,) = docker.load(store, "upstream.invalid")
    try:
        engine.export(name, docker.architecture, tmp_path / "layer.tar", print)
        engine.export(name, docker.architecture, tmp_path / "one.tar", print, "/usr/local/bin/valkey-cli")
    finally:
        docker.client.images.remove(name)
    with tarfile.open(tmp_path / "layer.tar") as tar:
        assert "usr/local/bin/valkey-server" in tar.getnames()
    with tarfile.open(tmp_path / "one.tar") as tar:
        assert tar.getnames() == ["valkey-cli"]
