"""A real image registry on loopback, and small images to put in it."""

import base64
import hashlib
import io
import json
import shutil
import socket
import subprocess
import tarfile
from contextlib import contextmanager

from kubedrill.cluster import tools
from kubedrill.cluster.images.tars import add_file
from tests.support import eventually
from tests.support.skips import skip_for_want_of

USER, PASSWORD = "ada", "test-only-password"
_BCRYPT = "$2y$04$abcdefghijklmnopqrstuukEMLQ3bdZHPZKNKKe4RoQz1KSj3b9XK"


@contextmanager
def registry(folder, *, private=False):
    """Yields its port."""
    if not shutil.which("docker-registry"):
        skip_for_want_of("docker-registry")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder.mkdir()
    (folder / "users").write_text(f"{USER}:{_BCRYPT}\n")
    settings = {
        "version": "0.1",
        "http": {"addr": f"127.0.0.1:{port}"},
        "storage": {"filesystem": {"rootdirectory": str(folder)}},
    } | ({"auth": {"htpasswd": {"realm": "tests", "path": str(folder / "users")}}} if private else {})
    (folder / "config.yml").write_text(json.dumps(settings))

    def answers():
        with socket.socket() as attempt:
            return attempt.connect_ex(("127.0.0.1", port)) == 0

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["docker-registry", "serve", folder / "config.yml"], **quiet) as server:
        try:
            eventually(answers)
            yield port
        finally:
            server.terminate()


def log_in(folder, host, password=PASSWORD):
    """Writes what `docker login` would, for DOCKER_CONFIG to name."""
    folder.mkdir(exist_ok=True)
    login = base64.b64encode(f"{USER}:{password}".encode()).decode()
    (folder / "config.json").write_text(json.dumps({"auths": {host: {"auth": login}}}))
    return folder


def crane(*arguments, login):
    program = tools.host_tools("crane", print) / "bin/crane"
    environment = {"DOCKER_CONFIG": str(login), "HOME": str(login)}
    return subprocess.check_output([program, *arguments], env=environment, text=True).strip()


def push_small_image(reference, architecture, login):
    """Returns its id. It has more layers than a client fetches at once."""
    layers = {}
    for name in "abcdef":
        with tarfile.open(fileobj=(layer := io.BytesIO()), mode="w") as tar:
            add_file(tar, name, reference.encode())
        layers[name] = layer.getvalue()
    rootfs = {
        "type": "layers",
        "diff_ids": [f"sha256:{hashlib.sha256(one).hexdigest()}" for one in layers.values()],
    }
    config = json.dumps({"architecture": architecture, "os": "linux", "rootfs": rootfs}).encode()
    listed = json.dumps([{"Config": "config", "Layers": list(layers)}]).encode()
    with tarfile.open(archive := login / "image.tar", "w") as tar:
        for name, content in {"config": config, **layers, "manifest.json": listed}.items():
            add_file(tar, name, content)
    crane("push", archive, reference, login=login)
    return hashlib.sha256(config).hexdigest()
