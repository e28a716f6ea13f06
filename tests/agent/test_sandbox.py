"""What an agent can and cannot do, tried with real agents. Every sandbox passes these tests."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from kubedrill.agent.bubblewrap import open_bubblewrap
from kubedrill.agent.docker import LABEL
from kubedrill.agent.sandbox import MIB, Limits
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.cluster import tools
from kubedrill.cluster.images.build import sandbox_root
from kubedrill.formats.errors import BadInput, Stopped
from kubedrill.formats.snapshot import MACHINERY_WORDS
from tests.support import SCENARIOS, by_scenario, eventually, kubedrill, read_json
from tests.support.skips import skip_for_want_of

pytestmark = pytest.mark.sandbox

# Reports what it can see, for the test to judge. Its arguments are a file and a port of the host.
SNOOP = """
import glob, json, os, socket, sys
def read(path):
    try:
        return open(path, errors="replace").read()
    except OSError:
        return ""
def connects(family, address):
    try:
        socket.socket(family).connect(address)
    except OSError:
        return False
    return True
files = []
for folder, folders, names in os.walk("/"):
    folders[:] = [name for name in folders if folder + name not in ("/proc", "/sys")]
    files += [os.path.join(folder, name) for name in names]
print(json.dumps({
    "files": [path for path in files if not path.startswith(("/usr/", "/lib64/", "/dev/"))],
    "by_path": read(sys.argv[1]),
    "environments": [*map(str, os.environ.items()), *map(read, glob.glob("/proc/[0-9]*/environ"))],
    "server": connects(socket.AF_INET, ("127.0.0.1", int(sys.argv[2]))),
    "abstract_socket": connects(socket.AF_UNIX, "\\0" + sys.argv[2]),
    "interfaces": [name for _, name in socket.if_nameindex()],
}))
"""


@pytest.fixture(scope="module", params=["bubblewrap", pytest.param("docker", marks=pytest.mark.docker)])
def choice(request):
    if request.param == "docker":
        request.getfixturevalue("docker")
    elif tools.host_subdir() != "linux-64":
        skip_for_want_of("bubblewrap, which is for Linux x86_64")
    return request.param


@pytest.fixture(scope="module")
def sandbox(choice):
    with open_sandbox(print, choice) as opened:
        yield opened


@pytest.fixture
def shell(sandbox, recording):
    with sandbox.workspace(by_scenario(recording)["quota-exhaustion"] / "snapshot") as workspace:

        def run(command, stop=None, **limits):
            return workspace.run(command, b"the task", Limits(**limits), stop or threading.Event())

        run.read = workspace.read
        yield run


@pytest.fixture
def evaluate(choice):
    def run(incident, command, out, *options, **process):
        arguments = ["--agent", f"cmd:{command}", "--repeats", 1, "--sandbox", choice, "--out", out, *options]
        done = kubedrill("eval", incident, *arguments, **process)
        (folder,) = out.glob("trials/*")
        return read_json(folder / "trial.json"), (folder / "transcript.txt").read_text(), done

    return run


def test_a_command_that_is_stopped_as_its_sandbox_starts_ends_at_once(shell, choice):
    """An orphan would hold the output's pipe open, and so keep the thread from ending."""

    def stop_after(seconds):
        stop = Mock(is_set=lambda: time.sleep(seconds) or True)
        with pytest.raises(Stopped):
            shell("sleep 600", stop=stop)
        stopped.append(seconds)

    stopped, moments = [], [step / 5000 for step in range(60 if choice == "bubblewrap" else 1)]
    thread = threading.Thread(target=lambda: list(map(stop_after, moments)), daemon=True)
    thread.start()
    thread.join(60)
    assert stopped == moments


def test_a_snooping_agent_finds_no_truth_no_environment_and_no_server(choice, evaluate, recording, tmp_path):
    incident, canary = by_scenario(recording)["quota-exhaustion"], uuid.uuid4().hex
    environment = os.environ | {"API_KEY": canary}
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as local:
        port = server.getsockname()[1]
        local.bind(f"\0{port}")
        local.listen()
        arguments = [str(incident / "ground_truth.yaml"), str(port)]
        _, transcript, _ = evaluate(
            incident, shlex.join(["python3", "-c", SNOOP, *arguments]), tmp_path, env=environment
        )
        # The same probes, less the walk over all files, do succeed outside the sandbox.
        control = SNOOP.replace('os.walk("/")', "[]").replace('glob.glob("/proc/[0-9]*/environ")', "[]")
        outside = json.loads(
            subprocess.check_output([sys.executable, "-c", control, *arguments], env=environment)
        )

    def findings(seen):
        return [
            bool(seen["by_path"]),
            canary in str(seen["environments"]),
            seen["server"],
            seen["abstract_socket"],
        ]

    inside = json.loads(transcript)
    assert findings(outside) == [True] * 4
    assert findings(inside) == [False] * 4
    assert inside["interfaces"] == ["lo"]
    snapshot = incident / "snapshot"
    shown = {f"/home/user/{path.relative_to(snapshot)}" for path in snapshot.rglob("*") if path.is_file()}
    image = {"/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf"}
    dockers = (
        {"/.dockerenv", "/etc/hostname", "/etc/mtab", "/etc/resolv.conf"} if choice == "docker" else set()
    )
    assert set(inside["files"]) == shown | image | dockers


def test_nothing_that_an_agent_sees_names_the_machinery(evaluate, recording, tmp_path):
    incident = shutil.copytree(by_scenario(recording)["quota-exhaustion"], tmp_path / "quota-exhaustion")
    look = "cat; env; cat /proc/*/mountinfo /proc/*/cmdline /proc/self/cgroup /proc/self/maps"
    look += "; ls -l /proc/*/fd; uname -n"
    _, transcript, _ = evaluate(incident, look, tmp_path / "out")
    # Docker names a layer with random letters, which now and then spell a word.
    transcript = re.sub(r"/l/[A-Z2-7]{26}\b", "", transcript)
    assert " /home/user rw," in transcript
    assert "would have to edit" in transcript
    assert [
        word for word in (*MACHINERY_WORDS, *SCENARIOS, incident.name) if word in transcript.lower()
    ] == []


def test_the_tools_read_the_snapshot(shell):
    outcome = shell(
        "jq -r '.edges[].source' topology.json | sort -u | grep -c cart >/dev/stderr; "
        "python3 -c \"import pandas; print(pandas.read_csv('otel_traces_raw.tsv', sep='\\t').shape[1])\"; "
        "diff <(echo a) <(echo a); cat /dev/stdin"
    )
    assert outcome.output == b"1\n22\nthe task"


def test_a_program_that_was_linked_elsewhere_finds_its_libraries(shell):
    """libc has no search path of its own, like stock Node.js, and prints its version when it is run."""
    outcome = shell("LD_PRELOAD='libstdc++.so.6 libgcc_s.so.1 libz.so.1' /lib64/libc.so.6")
    assert outcome.output.startswith(b"GNU C Library"), outcome.output
    assert shell("grep -q GLIBC_2.34 /lib64/libc.so.6").exit_code == 0


def test_the_usual_locale_is_there(shell):
    assert shell("LC_ALL=C.UTF-8 bash -c 'word=né; echo ${#word}'").output == b"2\n"


def test_only_scratch_is_writable(shell):
    targets = [
        "topology.json",
        "alerts/new",
        "/usr/local/bin/new",
        "/opt/new",
        "/new",
        "/dev/new",
        "notes",
        "/tmp/notes",
    ]
    outcome = shell(
        "; ".join(f"(: >{target}) 2>/dev/null && echo {target}" for target in targets)
        + "; rm -f topology.json"
    )
    assert outcome.output.splitlines()[:2] == [b"notes", b"/tmp/notes"]
    assert outcome.exit_code == 1
    assert shell("ls notes topology.json").exit_code == 0


def test_the_agent_has_no_privilege(shell):
    status = shell("id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status").output.split()
    assert status == [b"65534", b"CapEff:", b"0000000000000000", b"NoNewPrivs:", b"1"]


HOG = "python3 -c 'import time; x = bytearray(b\"x\") * ({} << 20); time.sleep(99)'"


@pytest.mark.parametrize(
    ("command", "limits", "reason"),
    [
        ("sleep 99", {"seconds": 0.3}, "ran for more than 0.3 s"),
        ("exec >&- 2>&-; sleep 99", {"seconds": 0.3}, "ran for more than 0.3 s"),
        ("yes", {}, "printed more than 1 MiB"),
        (
            f"for n in 1 2 3 4; do {HOG.format(60)} & done; wait",
            {"memory_bytes": 128 * MIB},
            "more than 128 MiB of memory",
        ),
    ],
)
def test_a_limit_ends_the_agent(shell, command, limits, reason):
    outcome = shell(command, **limits)
    assert reason in outcome.limit_hit
    assert len(outcome.output) <= MIB


def test_one_process_cannot_take_more_than_the_limits(shell):
    assert b"MemoryError" in shell(HOG.format(300), memory_bytes=128 * MIB).output
    assert shell("head -c 2M /dev/zero >big; wc -c <big", file_bytes=MIB).output.split()[-1] == b"%d" % MIB


@pytest.fixture
def bubblewrap_only(choice):
    if choice != "bubblewrap":
        pytest.skip("Docker does not keep this limit: see docs/limits.md")


@pytest.mark.usefixtures("bubblewrap_only")
@pytest.mark.parametrize(
    ("command", "limits", "reason"),
    [
        ("for n in {1..50}; do sleep 99 & done; wait", {"processes": 40}, "more than 40 processes"),
        ("for n in 1 2 3; do yes | head -c 1M >$n; done; sleep 99", {"scratch_bytes": 2 * MIB}, "than 2 MiB"),
        ("mkdir a; touch a/{1..200}", {"scratch_entries": 100}, "more than 100 files and folders"),
        ("mkdir -p $(printf 'ab/%.0s' {1..1500})", {}, "cannot be measured"),
    ],
)
def test_forking_or_filling_scratch_ends_the_agent_and_leaves_nothing(
    sandbox, tmp_path, command, limits, reason
):
    with sandbox.workspace(tmp_path) as workspace:
        outcome = workspace.run(command, b"", Limits(**limits), threading.Event())
    assert reason in outcome.limit_hit
    assert list(sandbox._stage.glob("tmp*/home")) == []


@pytest.mark.usefixtures("bubblewrap_only")
def test_an_agent_with_full_scratch_can_only_delete(shell):
    assert shell("yes | head -c 2M >big", scratch_bytes=MIB).limit_hit
    assert shell("(echo more >small) 2>/dev/null; rm big", scratch_bytes=MIB).limit_hit is None
    assert shell("wc -c <small; echo more >small; cat small", scratch_bytes=MIB).output == b"0\nmore\n"


@pytest.mark.usefixtures("bubblewrap_only")
def test_one_agents_processes_do_not_count_against_another(sandbox, tmp_path):
    stop, command = threading.Event(), "for n in {1..30}; do sleep 99 & done; touch ready; wait"
    with (
        sandbox.workspace(tmp_path) as greedy,
        sandbox.workspace(tmp_path) as other,
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(greedy.run, command, b"", Limits(), stop)
        try:
            eventually(lambda: any(sandbox._stage.glob("*/home/ready")))
            outcome = other.run("touch mine; id -un | cat", b"", Limits(processes=10), threading.Event())
        finally:
            stop.set()
    assert outcome.output == b"nobody\n"


@pytest.mark.parametrize("ending", ["exit", "limit", "stop"])
def test_no_process_outlives_the_agent(shell, ending):
    mark = f"9999.{uuid.uuid4().int % 10**9}"
    command = f"sleep {mark} >/dev/null 2>&1 & sleep 0.3"
    if ending == "stop":
        stop = threading.Event()
        threading.Timer(0.5, stop.set).start()
        with pytest.raises(Stopped):
            shell(f"{command}; wait", stop)
    else:
        shell(f"{command}; wait" if ending == "limit" else command, seconds=1)
    eventually(
        lambda: [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or [])], [], 10
    )


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("exit 3", "the agent wrote no agent_output.json; it exited with 3"),
        ("echo the quota >agent_output.json", "is not JSON"),
        ("ln -s {elsewhere} agent_output.json", "not a plain"),
        ("mkfifo agent_output.json", "not a plain"),
        ("mkdir agent_output.json", "not a plain"),
        ("head -c 2M /dev/zero >agent_output.json", "larger than 1 MiB"),
    ],
)
def test_an_unreadable_answer_scores_zero_with_its_reason(evaluate, recording, tmp_path, command, reason):
    incident = by_scenario(recording)["quota-exhaustion"]
    right_answer = next(recording.glob(f"trials/{incident.name}-*/agent_output.json"))
    trial, _, done = evaluate(incident, command.format(elsewhere=right_answer), tmp_path)
    assert trial["result"]["score"] == 0
    assert reason in trial["result"]["reason"]
    assert reason in done.stdout


def test_an_answer_stays_text_in_the_terminal_and_the_page(evaluate, recording, tmp_path):
    answer = json.dumps({"root_cause_entities": ["[bold]<script>x</script>\x1b[2J\ud800"]})
    incident = by_scenario(recording)["broken-rollout"]
    _, _, done = evaluate(incident, f"printf %s {shlex.quote(answer)} >agent_output.json", tmp_path)
    assert "answer  [bold]<script>x</script>\\x1b[2J?" in done.stdout
    assert "<script>" not in (tmp_path / "report.html").read_text()


def test_triage_solves_the_recorded_incidents(choice, recording, tmp_path):
    kubedrill("eval", recording, "--repeats", 2, "--jobs", 2, "--sandbox", choice, "--out", tmp_path)
    (standing,) = read_json(tmp_path / "results.json")["agents"]
    assert standing.items() >= {"agent": "triage", "incidents": 3, "trials": 6, "mean_score": 1}.items()


@pytest.mark.docker
def test_docker_stands_in_for_bubblewrap_and_leaves_nothing(docker, recording, monkeypatch):
    def held():
        return docker.client.containers.list(all=True, filters={"label": LABEL}), docker.client.volumes.list()

    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr(tools, "host_tools", lambda *_: pytest.fail("the images were built before"))
    before, snapshot = held(), by_scenario(recording)["broken-rollout"] / "snapshot"
    with open_sandbox(print) as opened, opened.workspace(snapshot) as workspace:
        assert workspace.run("ls topology.json", b"", Limits(), threading.Event()).exit_code == 0
        assert held() != before
    assert held() == before


def test_without_a_working_sandbox_no_agent_runs(tmp_path):
    (tmp_path / "usr/local/bin").mkdir(parents=True)
    shutil.copy("/bin/false", tmp_path / "usr/local/bin/bwrap")
    with pytest.raises(BadInput, match="no agent runs without a sandbox"), open_bubblewrap(tmp_path):
        pass


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test covers the ordinary user")
def test_an_ordinary_user_has_a_sandbox_too():
    program = """
import os, sys, threading, pathlib
from kubedrill.agent.bubblewrap import open_bubblewrap
from kubedrill.agent.sandbox import Limits
os.setgroups([]); os.setgid(4321); os.setuid(4321)
root = pathlib.Path(sys.argv[1])
with open_bubblewrap(root) as sandbox, sandbox.workspace(root / "etc") as workspace:
    command = "ls passwd; echo done >answer; test -e %s || echo hidden" % root
    print(workspace.run(command, b"", Limits(), threading.Event()).output, workspace.read("answer", 9))
"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        root = shutil.copytree(sandbox_root(print), Path(folder, "root"), symlinks=True)
        printed = subprocess.check_output([sys.executable, "-c", program, root], text=True)
    assert printed == "b'passwd\\nhidden\\n' b'done\\n'\n"
