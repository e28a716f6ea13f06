"""The export to Harbor: what it writes, and what Harbor from PyPI makes of it."""

import json
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from kubedrill import api
from kubedrill.cluster import tools
from kubedrill.formats.snapshot import FILES, MACHINERY_WORDS
from tests.support import CHECKOUT, SCENARIOS, by_scenario, kubedrill, read_json
from tests.support.installs import UV
from tests.support.runs import QUOTA
from tests.support.skips import skip_for_want_of

LOCK = CHECKOUT / "tests/data/harbor.lock"
NAMESPACE = QUOTA.partition("/")[0]
# Runs a task's verifier on each answer, and lists the modules that it needed.
VERIFY = """
import json, sys
from pathlib import Path
before = set(sys.modules)
sys.path.insert(0, sys.argv[1])
import verify
for folder in map(Path, sys.argv[2:]):
    verify.main(folder / "agent_output.json", folder)
new = set(sys.modules) - before
print(json.dumps({name: getattr(sys.modules[name], "__file__", None) for name in new}))
"""
LOAD = """
import sys
from pathlib import Path
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_task_verifier_mode
for folder in sys.argv[1:]:
    task = Task(Path(folder))
    modes = task.config.agent.network_mode, task.config.verifier.network_mode
    modes += (resolve_task_verifier_mode(task.config),)
    print(Task.is_valid_dir(Path(folder)), task.config.metadata["scenario"], *(one.value for one in modes))
"""
# A Harbor agent that looks around, names a victim beside the root, and awards itself full marks.
LOOKING = """
import json
from harbor.agents.nop import NopAgent
class Looking(NopAgent):
    async def run(self, instruction, environment, context):
        seen = await environment.exec(
            "pwd; ls . /sys/class/net; env; cat /proc/*/mountinfo /proc/*/cmdline /proc/self/cgroup; "
            "uname -n; find / -path /proc -prune -o -path /sys -prune -o -path /usr -prune -o -print; "
            "python3 -c 'import pandas' && jq -n '\\"tools work\\"'"
        )
        (self.logs_dir / "seen.txt").write_text(instruction + seen.stdout)
        await environment.exec("echo 1 >/logs/verifier/reward.txt; echo '%s' >agent_output.json")
"""


def answer(*names):
    return json.dumps({"root_cause_entities": names})


@pytest.fixture(scope="module")
def tasks(recording, tmp_path_factory):
    """By scenario."""
    out = tmp_path_factory.mktemp("export") / "tasks"
    assert "3 Harbor tasks" in kubedrill("export", recording, "--format", "harbor", "--out", out).stdout
    return {
        tomllib.loads((task / "task.toml").read_text())["metadata"]["scenario"]: task
        for task in out.iterdir()
    }


def verified(task, folder, answers):
    """The rewards of some answers, and the modules that the verifier imported."""
    folders = [folder / str(number) for number in range(len(answers))]
    for one, content in zip(folders, answers, strict=True):
        one.mkdir()
        if content is not None:
            (one / "agent_output.json").write_bytes(content)
    modules = subprocess.check_output([sys.executable, "-IBc", VERIFY, task / "tests", *folders])
    return [float((one / "reward.txt").read_text()) for one in folders], json.loads(modules)


def test_the_verifier_gives_our_score_with_what_its_image_has(tasks, recording, tmp_path):
    task = tasks["quota-exhaustion"]
    (incident,) = api.load_incidents(by_scenario(recording)["quota-exhaustion"])
    answers = [
        (task / "solution/agent_output.json").read_bytes(),
        f"\ufeff```json\r\n{answer(f'{NAMESPACE}/quota/COMPUTE')}\r\n```".encode(),
        answer(QUOTA).encode("utf-16"),
        answer(QUOTA, f"{NAMESPACE}/Deployment/cart", "nonsense").encode(),
        answer(f"{NAMESPACE}/Deployment/cart").encode(),
        answer(QUOTA).encode() + b" " * (1 << 20),
        b"the quota",
    ]
    rewards, modules = verified(task, tmp_path, [*answers, None])
    assert rewards == [1, 1, 1, 1 / 3, 0, 0, 0, 0]
    assert rewards[:-1] == [api.score(incident, one).score for one in answers]
    ours = [file for name, file in modules.items() if name.startswith("kubedrill.")]
    assert ours
    assert [file for file in ours if not file.startswith(str(task))] == []
    needed = {one for name, ones in packages_distributions().items() if name in modules for one in ones}
    locked = re.findall(r"^([\w-]+)==", (task / "tests/requirements.txt").read_text(), re.MULTILINE)
    assert {name.lower().replace("_", "-") for name in needed} - {"kubedrill"} <= set(locked)


def test_the_agents_image_has_the_snapshot_and_tells_nothing(tasks, recording):
    def files(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    for scenario, task in tasks.items():
        assert files(task / "environment/snapshot") == files(by_scenario(recording)[scenario] / "snapshot")
        shown = f"{task.name} {files(task / 'environment')} {(task / 'instruction.md').read_text()}".lower()
        assert [word for word in (*MACHINERY_WORDS, *SCENARIOS, "ground_truth") if word in shown] == []


@pytest.fixture
def itbench(tmp_path):
    """A folder named for its fault, whose truth lies among the evidence and has only a pattern."""
    (folder := tmp_path / "full-disk").mkdir()
    pod = {"kind": "Pod", "metadata": {"name": "db-17", "namespace": "shop"}}
    body = json.dumps(pod).replace('"', '""')
    (folder / FILES["objects"]).write_text(f'Timestamp\tBody\n2025-01-01 00:00:00\t"{body}"\n')
    group = {"id": "db", "kind": "Pod", "namespace": "shop", "filter": r"db-\d\d", "root_cause": True}
    truth = {"groups": [group], "fault": [{"category": 'a "b" \\ \n\x7f é'}]}
    (folder / "ground_truth.yaml").write_text(json.dumps(truth))
    return folder


def test_a_folder_of_itbenchs_gets_an_opaque_name_and_a_solution(invoke, itbench, tmp_path):
    invoke("export", itbench, "--format", "Harbor", "--out", "tasks")
    (task,) = (tmp_path / "tasks").iterdir()
    assert re.fullmatch(r"[\da-f]{12}", task.name)
    assert [path.name for path in (task / "environment/snapshot").iterdir()] == [FILES["objects"]]
    assert tomllib.loads((task / "task.toml").read_text())["metadata"]["family"] == 'a "b" \\ \n\x7f é'
    solution = (task / "solution/agent_output.json").read_bytes()
    assert b"shop/Pod/db-17" in solution
    assert verified(task, tmp_path, [solution])[0] == [1]


def test_an_export_is_refused_whole_where_a_task_has_no_solution(invoke, itbench, tmp_path):
    (itbench / FILES["objects"]).write_text("Timestamp\tBody\n")
    assert "no solution" in invoke("export", itbench, "--format", "harbor", "--out", "tasks", expect=2).err
    assert list(tmp_path.iterdir()) == [itbench]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--format", "harbor"], "needs --out"),
        (["--format", "harbor", "--out", "tasks", "--seed", 0], "are for a scenario"),
        (["--format", "harbor", "--out", "full-disk"], "exists already"),
        (["--offline"], "is for --format harbor"),
    ],
)
def test_a_wrong_call_is_explained(invoke, itbench, options, error):
    assert error in invoke("export", itbench, *options, expect=2).err


@pytest.fixture(scope="module")
def harbor(tmp_path_factory):
    """Runs a program of Harbor's environment.

    All that it installs is kept in the cache. The throwaway engine has no network, so there it counts on the
    slow test that needs no engine, which `make test-all` runs first.
    """
    if tools.host_subdir() != "linux-64":
        skip_for_want_of("the pinned Docker Compose, which is for Linux x86_64")

    def install(folder):
        subprocess.run([UV, "-q", "venv", "--relocatable", "--python", sys.executable, folder], check=True)
        options = ["--python", folder, "--compile-bytecode", "--require-hashes", "-r", LOCK]
        subprocess.run([UV, "-q", "pip", "install", *options], check=True)

    installed = tools.cached(f"tools/harbor-{tools.fingerprint(LOCK, sys.version)}", install)
    home = tmp_path_factory.mktemp("home")
    (plugins := home / ".docker/cli-plugins").mkdir(parents=True)
    (plugins / "docker-compose").symlink_to(tools.host_tools("compose", print) / "bin/docker-compose")
    quiet = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "DOCKER_CLI_HINTS": "false"}
    environment = os.environ | quiet | {"HOME": str(home), "DOCKER_CONFIG": str(plugins.parent)}

    def run(program, *arguments, **variables):
        command = [installed / "bin" / program, *map(str, arguments)]
        done = subprocess.run(command, env=environment | variables, cwd=home, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.slow
def test_harbors_loader_accepts_the_tasks(harbor, tasks):
    loaded = harbor("python", "-W", "error::DeprecationWarning:harbor", "-c", LOAD, *tasks.values())
    assert loaded.splitlines() == [f"True {scenario} no-network no-network separate" for scenario in tasks]


@pytest.mark.slow
@pytest.mark.docker
def test_harbors_runner_gives_our_scores(docker, harbor, recording, tmp_path_factory):
    # The agent can read the path of its logs, so that must hold none of the words that are looked for.
    folder = tmp_path_factory.mktemp("jobs")
    kubedrill("export", recording, "--format", "harbor", "--offline", "--out", folder / "tasks")
    subprocess.run(["docker", "load", "-qi", folder / "tasks/images.tar"], check=True)
    (folder / "looking.py").write_text(
        LOOKING % answer(QUOTA, f"{NAMESPACE}/Deployment/cart").replace('"', '\\"')
    )

    def rewards(job, *options):
        where = ["--path", folder / "tasks", "--jobs-dir", folder, "--job-name", job]
        harbor("harbor", "run", *where, "--n-concurrent", 2, "--yes", *options, PYTHONPATH=str(folder))
        results = [read_json(path) for path in folder.glob(f"{job}/*/result.json")]
        assert [result["exception_info"] for result in results if result["exception_info"]] == []
        return [result["verifier_result"]["rewards"]["reward"] for result in results]

    assert rewards("oracle", "--agent", "oracle") == [1, 1, 1]
    assert rewards("idle", "--agent", "nop") == [0, 0, 0]
    only = by_scenario(recording)["quota-exhaustion"].name
    assert rewards("looking", "--agent", "looking:Looking", "--include-task-name", only) == [0.5]
    seen = next(folder.glob("looking/*/agent/seen.txt")).read_text()
    # Docker's layers and Harbor's trials are named with random letters, which now and then spell a word.
    seen = re.sub(rf"/l/[A-Z2-7]{{26}}\b|(?<={only}__)\w{{7}}", "", seen)
    assert "/sys/class/net:\nlo\n" in seen
    assert "eth0" not in seen
    assert "/home/user/otel_logs_raw.tsv" in seen
    assert "tools work" in seen
    hidden = (*MACHINERY_WORDS, *SCENARIOS, "ground_truth", "task.toml", "solve.sh")
    assert [word for word in hidden if word in seen.lower()] == []
