"""`kubedrill run --cluster kind` from a wheel, by a user who is not root and has only Docker."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from kubedrill.cluster import tools
from tests.support import CHECKOUT, SCENARIOS, by_scenario, installs, kubedrill, read_json, rows
from tests.support.skips import skip_for_want_of

pytestmark = pytest.mark.live

USER = 4321
WITH_DOCKER = CHECKOUT / "scripts/with-docker"
# Runs beside the engine, and hands over to the user. The group is the one that may use the engine's socket.
BECOME = f"""
cp "$(command -v docker)" "$HOME_THERE/bin/docker"
socket=${{DOCKER_HOST:-unix:///var/run/docker.sock}}
exec setpriv --reuid {USER} --regid {USER} --groups "$(stat -c %g "${{socket#unix://}}")" \\
  env HOME="$HOME_THERE" PATH="$HOME_THERE/bin" "$@"
"""
ON_KIND = 'exec "$0" "$@" ${KIND_NODE_IMAGE:+--node-image "$KIND_NODE_IMAGE"}'


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def test_three_scenarios_are_certified_and_scored_on_three_nodes(home):
    if subprocess.run([WITH_DOCKER, CHECKOUT / "scripts/docker-answers"]).returncode:
        skip_for_want_of("a Docker engine")
    # Root's own Python may lie where no other user can read it.
    python = shutil.copytree(tools.host_tools("python", print), home / "python", symlinks=True) / "bin/python"
    program = installs.install(installs.wheel(home / "dist"), home / "environment", python)
    (home / "bin").mkdir()
    environment = {
        k: v for k, v in os.environ.items() if not k.startswith(("KUBEDRILL_", "XDG_", "UV_CACHE"))
    }
    become = []
    if os.geteuid() == 0:
        os.chown(home, USER, USER)
        own = environment | {"HOME": str(home)}
        kubedrill("build", program=program, cwd=home, env=own, user=USER, group=USER, extra_groups=[])
        become = ["sh", "-c", BECOME, "sh"]

    arguments = [
        *become,
        "/bin/sh",
        "-c",
        ON_KIND,
        program,
        "run",
        *SCENARIOS,
        "--difficulty",
        "easy",
        "--cluster",
        "kind",
        "--repeats",
        1,
        "--out",
        "out",
    ]
    done = kubedrill(*arguments, program=WITH_DOCKER, cwd=home, env=environment | {"HOME_THERE": str(home)})

    results = home / "out/results.json"
    assert results.stat().st_uid != 0
    assert "Agents run in the Docker sandbox" in done.stderr
    scores = [(trial["scenario"], trial["result"]["score"]) for trial in read_json(results)["trials"]]
    assert scores == [(name, 1) for name in SCENARIOS]
    for incident in by_scenario(home / "out").values():
        nodes = {
            item["metadata"]["name"].split("-", 2)[2]
            for item in (json.loads(row["Body"]) for row in rows(incident, "objects"))
            if item["kind"] == "Node"
        }
        assert nodes == {"control-plane", "worker", "worker2"}
