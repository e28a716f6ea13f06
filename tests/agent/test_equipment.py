"""What a `cmd:` agent may bring into each sandbox, and what it may reach from there."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from kubedrill.agent.docker import LABEL
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.formats.trial import trials_in
from tests.support import CHECKOUT, by_scenario
from tests.support.runs import QUOTA, answering, calls, says, scripted

pytestmark = pytest.mark.sandbox
each_sandbox = pytest.mark.parametrize(
    "choice", ["bubblewrap", pytest.param("docker", marks=pytest.mark.docker)]
)

KEY = "sk-only-for-this-test"
# Asks each address that it is given in three ways, and prints the statuses.
ASK = """#!/usr/local/bin/python3
import http.client, json, os, ssl, sys
proxy = os.environ["HTTPS_PROXY"].removeprefix("http://")
def status(via, path, tunnel=None):
    connection = http.client.HTTPConnection(via)
    if tunnel:
        connection.set_tunnel(tunnel)
    try:
        connection.request("POST", path, "{}", {"Authorization": os.environ["MY_KEY"]})
        return connection.getresponse().status
    except OSError:
        return None
assert ssl.create_default_context().get_ca_certs()
ways = [
    [status(proxy, f"http://{to}/v1?a"), status(proxy, "/v1?a", to), status(to, "/v1?a")]
    for to in sys.argv[1:]
]
print(json.dumps([ways, os.environ["MY_KEY"], os.environ.get("OTHER_KEY")]))
"""


@pytest.fixture
def evaluate(invoke, recording, tmp_path, monkeypatch, request):
    monkeypatch.setenv("OTHER_KEY", KEY)

    def run(choice, command, *options):
        if choice == "docker":
            request.getfixturevalue("docker")
        incident = by_scenario(recording)["quota-exhaustion"]
        invoke(
            "eval",
            incident,
            "--agent",
            f"cmd:{command}",
            "--sandbox",
            choice,
            "--repeats",
            1,
            "--out",
            "run",
            *options,
        )
        return next(tmp_path.glob("run/trials/*/transcript.txt")).read_text()

    return run


@each_sandbox
def test_an_agent_reaches_the_allowed_endpoint_and_no_other(evaluate, choice, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    (tmp_path / "mine").mkdir(0o700)
    (tmp_path / "mine/ask").write_text(ASK)
    (tmp_path / "mine/ask").chmod(0o700)
    with scripted(says("yes")) as allowed, scripted(says("no")) as other:
        options = ["--file", "mine", "--env", "MY_KEY", "--allow-host", allowed.url]
        transcript = evaluate(choice, f"/opt/mine/ask {allowed.address} {other.address}", *options)
    assert json.loads(transcript) == [[[200, 200, 200], [403, None, None]], "[MY_KEY]", None]
    assert (allowed.requests, other.requests) == ([{"path": "/v1?a", "key": KEY}] * 3, [])
    assert not [path for path in tmp_path.glob("run/**/*.*") if KEY in path.read_text()]


@pytest.mark.docker
def test_an_agent_runs_in_its_own_image(evaluate, docker, recording):
    with open_sandbox(print, "docker") as sandbox, sandbox.workspace(recording / "trials"):
        (holder,) = docker.client.containers.list(all=True, filters={"label": LABEL})
        image = holder.commit("own-agent", changes=["ENV MARK=mine", 'ENTRYPOINT ["false"]'])
    try:
        with scripted(says("yes")) as server:
            reach = f"exec 3<>/dev/tcp/{server.address.replace(':', '/')}"
            options = ["--image", "own-agent", "--allow-host", server.address]
            assert (
                evaluate("auto", f"{reach} && echo $MARK; ls topology.json", *options)
                == "mine\ntopology.json\n"
            )
        assert docker.client.containers.list(all=True, filters={"label": LABEL}) == []
    finally:
        image.remove(force=True)


@pytest.mark.slow
def test_mini_swe_agent_completes_a_trial(evaluate, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    example = CHECKOUT / "examples/mini-swe-agent"
    copy = shutil.copytree(example, tmp_path / example.name, ignore=shutil.ignore_patterns("lib"))
    subprocess.run([copy / "install"], check=True, env=os.environ | {"PYTHON": sys.executable})
    commands = [f"ls && {answering(QUOTA)}", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"]
    with scripted(*(calls("bash", {"command": command}) for command in commands)) as server:
        transcript = evaluate(
            "bubblewrap",
            f"python3 /opt/mini-swe-agent/agent.py openai/m {server.url}",
            *("--file", copy, "--env", "OPENAI_API_KEY", "--allow-host", server.address, "--price", "1/10"),
        )
    (trial,) = trials_in(tmp_path / "run")
    assert (trial.result.score, trial.usage.turns, trial.usage.cost) == (1, 2, 0.004), transcript
    assert "would have to edit" in str(server.requests[0])
    assert "otel_logs_raw.tsv" in str(server.requests[1]["messages"][-1])
