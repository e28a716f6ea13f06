"""Runbooks as teams write them: where their commands stand, and how they spell what is to be filled in."""

import subprocess
from pathlib import Path
from textwrap import dedent

import pytest

from kubedrill.formats.errors import BadInput
from kubedrill.formats.runbook import load_folder, load_runbook
from kubedrill.formats.runbook.alerts import known_alerts
from kubedrill.formats.runbook.folder import pick
from kubedrill.formats.runbook.loading import parse_runbook, read_runbook
from kubedrill.formats.runbook.queries import as_commands
from tests.support import CHECKOUT

LABELS = {"namespace": "shop-1", "deployment": "cart", "pod": "cart-1", "container": "app", "job": "ksm"}


def read(text, name="book.md", **values):
    return read_runbook(dedent(text).removeprefix("\n").encode(), Path(name), values)


def filled(script, labels=LABELS, **values):
    book = read(f"```sh\n{script}\n```", **values)
    return book.filled(book.blocks[0], labels)


def alert(name, url=""):
    return {"labels": {"alertname": name}, "annotations": {"runbook_url": url}}


def test_a_runbook_keeps_the_hash_that_stored_runs_have():
    book = parse_runbook(b"# Go\n```sh\nkubectl get pods -n <namespace>\n```", Path("a.md"), {"A-b": "c"})
    assert book.sha256 == "01d414b8bdd25a4897d4fc4ebe42ead2fcf1afe8e03c2bd97b21184b37757864"


def test_fences_are_found_in_tabs_admonitions_and_details():
    book = read("""
        ---
        title: Stuck
        ---
        === "By hand"
            ```bash
            one
            ```

            !!! warning "Careful"
                Text.
                ```sh
                two
                ```
        ???+ note

            ```sh
            three
            ```
        <details>
        <summary>More</summary>
        ```sh
        four

        five
        ```
        </details>
        <details><summary>Indented</summary>
            ```sh
            six
            ```
        </details>

        <!--
        ```sh
        withdrawn
        ```
        -->

            ```sh
            seven
            ```
    """)
    assert [(block.line, block.script) for block in book.blocks] == [
        (5, "one"), (11, "two"), (16, "three"), (21, "four\n\nfive"), (28, "six"), (39, "seven"),
    ]  # fmt: skip
    assert (book.heading, book.not_taken) == ("", [])


PROSE = """
    - Look at `cart` with `kubectl -n $NAMESPACE get pods`,
      or <code>oc get events</code>.
    - `kubectl exec` may not work. Never run `kubectl delete pvc data`.
    - On the node, `sudo reboot`.
    - Then `kubectl rollout undo deploy/cart`.

    Last:

        kubectl describe quota
"""


def test_commands_in_prose_are_steps_and_the_rest_is_listed():
    book = read(PROSE)
    assert [(block.line, block.script, block.optional) for block in book.blocks] == [
        (1, "kubectl -n $NAMESPACE get pods", False),
        (2, "oc get events", False),
        (5, "kubectl rollout undo deploy/cart", False),
        (9, "kubectl describe quota", False),
    ]
    assert book.not_taken == [
        "line 3: it names a command without spelling it out",
        "line 3: its sentence warns against it",
        "line 4: `sudo` runs only from a block marked sh",
    ]


def test_beside_fenced_steps_prose_can_neither_change_nor_stop_anything():
    book = read(dedent(PROSE) + "\n`kubectl logs <which>`\n```sh\nls\n```\n```yaml\na: b\n```")
    assert [(block.line, block.optional) for block in book.blocks] == [
        (1, True), (2, True), (9, True), (11, True), (12, False),
    ]  # fmt: skip
    assert book.not_taken[-2:] == [
        "line 5: it may change something, and is outside the fenced steps",
        "line 15: it is marked yaml",
    ]
    assert book.needs(known_alerts()) == []


@pytest.mark.parametrize(
    ("block", "queries"),
    [
        ("up\n# why\nrate(a[5m]) # so\n\n(b)", ["up", "rate(a[5m])", "(b)"]),
        ("(\na\n-\nb\n)\n/\nc\n> 1", ["( a - b ) / c > 1"]),
        (
            "sum by (a)\n(b) * on (a)\nc\nsum(d) by (a)\ne",
            ["sum by (a) (b) * on (a) c", "sum(d) by (a)", "e"],
        ),
        ('f(a{n="$NS",b=~"x\\\\.#`id`$"}, "$1")', ['f(a{n="shop",b=~"x\\\\.#`id`$"}, "$1")']),
    ],
)
def test_each_query_reaches_promql_as_it_is_written(block, queries):
    script = f"NS=shop; promql() {{ printf '%s\\n' \"$@\"; }}\n{as_commands(block)}"
    assert subprocess.check_output(["bash", "-c", script], text=True).splitlines() == queries


def test_runmes_attributes_are_honoured(tmp_path):
    text = """
        ```sh {"name":"ask","id":"01H"}
        export ZONE="eu"
        export SIZE=2
        export TEAM=Enter your team
        ```
        ```sh {"excludeFromRunAll":"true"}
        echo excluded
        ```
        ```sh { ignore=true }
        echo ignored
        ```
        ```sh { cwd=inner }
        echo $ZONE $SIZE $TEAM ${PWD##*/}
        ```
        ```sh {"cwd":"absent"}
        echo misplaced
        ```
        ```sh {"background":true}
        read -r word <pipe; echo $word
        ```
        ```awk {"interpreter":"awk -f"}
        BEGIN { print "it's" > "pipe" }
        ```
    """
    assert read(text).needs([]) == ["line 1: nothing fills $TEAM. Give --set team=VALUE."]
    book = read(text, team="a b", size="3")
    assert (book.blocks[0].title, book.not_taken) == ("ask", ["line 9: Runme's attributes say to ignore it"])
    steps = "".join(f"f() {{\n{book.filled(one, {})}\n}}; f\n" for one in book.blocks if not one.manual)
    script = f"mkdir inner; mkfifo pipe\n{steps}wait"
    places = {"cwd": tmp_path, "env": book.variables({}) | {"PATH": "/usr/bin:/bin"}}
    assert subprocess.check_output(["bash", "-c", script], text=True, **places) == "eu 3 a b inner\nit's\n"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("kubectl logs -n [NAMESPACE] [POD_NAME]", "kubectl logs -n shop-1 cart-1"),
        ("kubectl logs -n {namespace} pod/{pod-name}", "kubectl logs -n shop-1 pod/cart-1"),
        ("kubectl logs POD_NAME -n YOUR_NAMESPACE", "kubectl logs cart-1 -n shop-1"),
        ("P='<the name of the pod from the alert>'", "P='cart-1'"),
        ('echo <my-ns> <podName> "[POD]"', 'echo shop-1 cart-1 "cart-1"'),
        (
            "kubectl get deploy <name>; kubectl get pods/<name>",
            "kubectl get deploy cart; kubectl get pods/cart-1",
        ),
        ("logs $POD -c ${CONTAINER}", "export POD=cart-1\nexport CONTAINER=app\nlogs $POD -c ${CONTAINER}"),
        ("describe deployment $NAME", "export NAME=cart\ndescribe deployment $NAME"),
    ],
)
def test_each_spelling_of_a_placeholder_is_filled(script, expected):
    assert filled(script) == expected


def test_a_job_is_the_kubernetes_one_unless_the_label_is_asked_for():
    script = "echo <job> {{ $labels.job }} <value of job label>"
    assert filled(script, LABELS | {"job_name": "backup"}) == "echo backup ksm ksm"


def test_a_value_that_is_set_fills_every_spelling_and_stays_text():
    assert filled("echo <pod> [POD_NAME]", pod_name="mine") == "echo mine mine"
    assert filled('echo "$POD"', {"pod": "a; id"}) == "export POD='a; id'\necho \"$POD\""
    with pytest.raises(BadInput, match="the alert has no label pod for \\$POD"):
        filled("kubectl describe pod $POD", {"namespace": "shop-1"})


def test_a_branch_for_another_alert_may_use_a_label_that_this_one_lacks():
    script = 'if [ "$alertname" = RolloutStuck ]; then kubectl get deployment "$deployment"; fi'
    assert filled(script, {"alertname": "RequestErrorRate"}).endswith(script)


@pytest.mark.parametrize(
    "script",
    [
        "POD=$(ls); for p in a; do read -r x y; echo $POD $p $x $y $HOME $1 $? ${#x}; done",
        "f() { local a; declare -A b=([KEY]=1); printf -v c x; echo $a ${b[KEY]} $c; }",
        "A=1 B=${A}x C=2; for ((i = 0; i < 2; i++)); do echo $C $i; done",
        "echo ${SINCE:-5m}; [ -z \"$DRY\" ] || echo $DRY; echo \\$x '$y' # $z <a b c d e f>",
        "echo \"$(awk '{print $NF}' | jq --arg a b '{name} | .[$a]')\"",
        "cat <<'EOF'\n$literal {pod} [POD]\nEOF",
        "grep '[ERROR]' | tr [A-Z] [a-z] | grep [k]ube; ls [abc]*; echo {a,b} \"[POD] up\"",
        "xargs -I {pod} kubectl logs {pod}; xargs -I POD_NAME kubectl logs POD_NAME",
        "kubectl get po -o jsonpath={.items} -o custom-columns=POD_NAME:.a | grep POD_NAME",
        "kubectl exec a -- printenv POD_NAME; curl -w %{http_code}; sort <in.txt 2>err",
        'eval "$(settings)"; echo $ANY',
    ],
)
def test_shell_that_only_looks_like_a_placeholder_is_left(script):
    assert filled(script) == script


def test_all_that_nothing_fills_is_reported_at_once():
    text = b"```sh\nkubectl get po -l pod=$POD <a long name of some thing>\n```\n```sh\nls [ZONE] $POD\n```"
    with pytest.raises(BadInput) as refusal:
        parse_runbook(text, Path("book.md"), {})
    assert str(refusal.value).split("\n  ")[1:-1] == [
        "line 1: nothing fills $POD. Give --set pod=VALUE.",
        "line 1: nothing fills <a long name of some thing>. Give --set a_long_name_of_some_thing=VALUE.",
        "line 4: nothing fills [ZONE]. Give --set zone=VALUE.",
    ]


def test_a_runbook_may_use_the_labels_of_the_alert_that_it_is_for():
    text = "`kubectl logs $POD_FROM_JOB -c $CONTAINER`, `kubectl get job $JOB`"
    own = {
        "alert": "Late",
        "expr": "max by (job_name) (x)",
        "annotations": {"runbook_url": "http://a/b/late-job"},
    }
    names = ("KubeJobFailed.md", "late-job.md", "KubePodNotReady.md", "other.md")
    assert [len(read(text, name).needs(known_alerts([own]))) for name in names] == [0, 0, 1, 3]


@pytest.fixture
def folder(tmp_path):
    files = {
        "a/disk.md": "", "b/disk.md": "", "rollout-stuck.MD": "", "notes.md": "# RolloutStuck, OrderBacklog",
        "TargetDown/README.md": "`kubectl logs <what>`", ".old/RequestLatency.md": "",
    }  # fmt: skip
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n\n`kubectl get pods`")
    (tmp_path / "binary.md").write_bytes(b"\xff")
    return tmp_path


@pytest.mark.parametrize(
    ("alerts", "name"),
    [
        ([alert("RolloutStuck")], "rollout-stuck.MD"),
        ([alert("RolloutStuck", "https://example.org/runbooks/b/disk/#top")], "b/disk.md"),
        ([alert("RolloutStuck", "https://example.org/blob/main/absent.md")], "rollout-stuck.MD"),
        ([alert("RequestLatency"), alert("OrderBacklog")], "notes.md"),
        ([alert("TargetDown")], "TargetDown/README.md"),
        ([alert("RequestLatency")], None),
    ],
)
def test_a_page_takes_its_runbook_from_a_folder(folder, alerts, name):
    runbook, chosen = pick(load_folder(folder, {}), alerts)
    assert (runbook and runbook.name, chosen) == (name, alerts[-1])


def test_a_lone_runbook_answers_any_page():
    book, page = load_runbook(CHECKOUT / "runbooks/broken-rollout.md", {}), [alert("A"), alert("B")]
    assert pick(book, page) == (book, page[0])


def test_a_dry_run_lists_the_steps_and_what_is_needed(folder, invoke):
    said = " ".join(invoke("drill", "--runbook", folder, "--dry-run").out.split())
    for text in ("| kubectl get pods", "nothing fills <what>", "binary.md is not UTF-8", "4 of 6 files"):
        assert text in said
    alone = invoke("drill", "--runbook", folder / "TargetDown/README.md", "--dry-run", expect=2)
    assert "Step 2, line 3" in alone.out
    assert "--set what=VALUE" in " ".join(alone.err.split())
