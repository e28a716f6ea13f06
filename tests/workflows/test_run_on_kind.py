"""`kubedrill run --cluster kind` from a wheel, by a user who is not root and has only Docker."""

import json
import os
import subprocess

import pytest

from tests.support import CHECKOUT, SCENARIOS, by_scenario, kubedrill, ordinary_user, read_json, rows
from tests.support.ordinary_user import USER
from tests.support.skips import skip_for_want_of

pytestmark = pytest.mark.live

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
    with ordinary_user.home() as folder:
        yield folder


def test_three_scenarios_are_certified_and_scored_on_three_nodes(home):
    if subprocess.run([WITH_DOCKER, CHECKOUT / "scripts/docker-answers"]).returncode:
        skip_for_want_of("a Docker engine")
    program, environment = ordinary_user.install(home), ordinary_user.environment()
    (home / "bin").mkdir()
    become = []
    if os.geteuid() == 0:
        ordinary_user.hand_over(home, program)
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
