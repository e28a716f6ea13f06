"""Reading runbooks, and the shell that runs their steps. tests/live/kept/test_drills.py has whole drills."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest

from kubedrill.agent.equipment import Equipment
from kubedrill.agent.live import Live
from kubedrill.agent.sandbox import Limits
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.formats.errors import BadInput
from kubedrill.formats.runbook import load_runbook
from kubedrill.formats.sessions import commands_in
from tests.support import CHECKOUT


@pytest.fixture
def read(tmp_path):
    def run(text, **values):
        (path := tmp_path / "book.md").write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return load_runbook(path, values)

    return run


@pytest.mark.parametrize(
    ("pasted", "commands"),
    [
        ("$ kubectl get pods\nNAME  READY\ncart  1/1\n$ ls\nfile", "kubectl get pods\nls"),
        ("me@laptop:~/ops$ ls\nfile", "ls"),
        ("$ echo a \\ \n  b\na b", "echo a \\\n  b"),
        ("$ echo 'a\n> b'\na\nb", "echo 'a\nb'"),
        ("$ cat <<EOF | wc\n$ not a prompt\nit's\nEOF\n2", "cat <<EOF | wc\n$ not a prompt\nit's\nEOF"),
        ("$ for x in 1 2; do\n  echo $x\ndone\n1\n2", "for x in 1 2; do\n  echo $x\ndone"),
        ("$ ls |\n  wc # it's a count\n3", "ls |\n  wc # it's a count"),
        ("kubectl get po\nNAME   READY\ncart   1/1\nkubectl get svc", "kubectl get po\nkubectl get svc"),
        ("$KUBECTL get pods\nNAME=cart", "$KUBECTL get pods\nNAME=cart"),
    ],
)
def test_commands_are_told_from_prompts_and_output(pasted, commands):
    assert commands_in(pasted) == commands


def test_shell_blocks_are_steps_and_others_are_not(read):
    book = read("""
        # Look
        1. In a list:
           ```Bash timeout=2m
           one
           ```
        ```yaml
        kubectl: no
        ```
        ```
        Error from server
        ```
        ## Act
        ```
        kubectl two
        ```
        <!-- Manual: ask first -->
        ```sh
        three <ticket>
        ```
        ~~~sh {manual}
        four
        ~~~
        ```sh
        # MANUAL
        five
        ```
        ```sh
        # manual steps come before this
        six
        ```
    """)
    assert [(b.title, b.script.split("\n")[-1], b.manual, b.seconds) for b in book.blocks] == [
        ("Look", "one", False, 120),
        ("Act", "kubectl two", False, None),
        ("Act", "three <ticket>", True, None),
        ("Act", "four", True, None),
        ("Act", "five", True, None),
        ("Act", "six", False, None),
    ]
    assert book.blocks[0].line == 4


@pytest.mark.parametrize("path", sorted((CHECKOUT / "runbooks").iterdir()), ids=lambda path: path.stem)
def test_a_runbook_reads_the_same_as_windows_saves_it(read, path):
    saved = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")
    assert read(saved).blocks == load_runbook(path, {}).blocks


def test_placeholders_are_filled_and_what_only_looks_like_one_is_left(read):
    kept = "grep '<none>' <in >out; echo {{.metadata.name}} {{end}} <<EOF\n# see <elsewhere>\nEOF"
    script = f"get <Pod name> {{{{ $labels.namespace }}}} {{{{POD-NAME}}}} <service>\n{kept}"
    book = read(f"```sh\n{script}\n```".encode(), pod_name="web-1", service="mine", note="a b")
    labels = {"namespace": "shop-1", "service": "cart"}
    assert book.filled(book.blocks[0], labels) == f"get web-1 shop-1 web-1 mine\n{kept}"
    assert book.variables(labels).items() >= {"NAMESPACE": "shop-1", "note": "a b"}.items()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nget <pods>\n```", "line 1: nothing fills <pods>. Did you mean pod. Give --set pods=VALUE"),
        ("```sh\nget <evil>\n```", r'a shell would act on: write "\$evil"'),
        ("```sh timeout=soon\nls\n```", "line 1: timeout is a time"),
        ("Only prose.\n```sh manual\nls\n```", "no step to run"),
        ("```sh\nls\n```\n" * 201, "more than 200 steps"),
        (b"#" * (2 << 20), "larger than 1 MiB"),
        (b"\xff```sh", "not UTF-8"),
    ],
    ids=range(7),
)
def test_a_runbook_that_cannot_be_run_is_refused(read, text, complaint):
    with pytest.raises(BadInput, match=complaint):
        read(text, pod="web", evil="x; reboot")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--runbook", "a.md", "--check"], "give one of"),
        (["--set", "a=b"], "go with --runbook"),
        (["--dry-run"], "goes with --runbook"),
        (["--check", "--read-only"], "leave out --read-only"),
        (["--runbook", "a.md", "--agent", "cmd:true", "--set", "a=b"], "an agent only reads"),
        (["--count", 2], "a person has one drill"),
        (["--agent", "triage"], "is none"),
        (["--max-turns", 3], "--max-turns goes with --agent"),
        (["--cluster", "kubeconfig"], "kind or embedded"),
        (["--runbook", "absent.md", "--set", "a"], "is not NAME=VALUE"),
        (["--runbook", "absent.md"], "cannot read absent.md"),
    ],
)
def test_a_wrong_call_is_refused_before_any_cluster(invoke, arguments, complaint):
    assert complaint in invoke("drill", "broken-rollout", "--difficulty", "easy", *arguments, expect=2).err


@pytest.mark.sandbox
def test_steps_share_a_shell_that_outlasts_failures_and_time_limits(tmp_path):
    (tmp_path / "kubeconfig").write_text("")
    workshop = ResponderSandbox.ready("auto", Equipment(), print)
    steps = [
        ("cd /tmp; kept=$service; sleep 99 & yes | head -1", "y\n", None),
        ("false\necho on", "on\n", "`false` exited with 1"),
        ("set -eu\nfalse\necho on", "", "`false` exited with 1"),
        ("echo a | grep b | wc -l; none=$(echo a | grep c)", "0", None),
        ("false | grep b", "", "`grep b` exited with 1"),
        ("none=$(false | grep b)", "", "`none=$(false | grep b)` exited with 1"),
        ("grep b /absent", None, "`grep b /absent` exited with 2"),
        ("echo a | grep -q b || false", "", "`false` exited with 1"),
        ("set -e; echo a | grep b; echo on", "", "`grep b` exited with 1"),
        ("set -x; : a; set +x; : b; echo $_", "++ : a\n++ set +x\nb", None),
        ("oc version --client >/dev/null", "", None),
        ("stern x | cat", "stern: command not found\n", "the tool `stern` is missing"),
        ("vim notes", "vim: command not found\n", "`vim` is interactive, and needs a person"),
        ("kubectl -n x edit cm y", "", "`kubectl edit` is interactive here, and needs a person"),
        ("kubectl exec -it y -- psql -U shop", "", "`kubectl exec` is interactive here, and needs a person"),
        ("while true; do sleep 1; done; echo never", "\n", "it ran for more than 3 s"),
        ("if true; then", None, "it is not valid shell"),
        ("curl -V >/dev/null; kubectl version --client >/dev/null; promql -h >/dev/null", "", None),
        ("echo $kept $PWD; kill %1", None, None),
        ("exit 3", None, "it exited with 3"),
    ]
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        port = listener.getsockname()[1]
        with (
            open_sandbox(print, workshop.choice, Equipment(hosts=[f"localhost:{port}"])) as sandbox,
            Live(sandbox, workshop.programs, {"NAMESPACE": "shop-x"}).workspace(tmp_path) as workspace,
        ):
            in_background = f"trap '' INT; python3 /opt/on-call/stepper.py {port}"
            pool.submit(workspace.run, in_background, b"", Limits(), threading.Event())
            listener.settimeout(120)
            with listener.accept()[0] as connection, connection.makefile("rw") as channel:
                print(json.dumps({"service": "cart"}), file=channel, flush=True)
                replies = []
                for script, _, _ in steps:
                    seconds = 3 if "never" in script else 120
                    print(json.dumps({"script": script, "seconds": seconds}), file=channel, flush=True)
                    replies.append(json.loads(channel.readline()))
            pool.shutdown()
    assert [reply["failure"] for reply in replies] == [failure for _, _, failure in steps]
    for reply, (_, output, _) in zip(replies, steps, strict=True):
        assert output is None or reply["output"].strip() == output.strip()
    assert [one for reply in replies for one in reply["remarks"]] == [
        "`grep b` found nothing",
        "`grep c` found nothing",
    ]
    assert "cart /tmp" in replies[-2]["output"]
    assert [reply["last"] for reply in replies[-2:]] == [False, True]
