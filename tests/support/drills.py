"""Drills through the command, for whatever cluster is up."""

from tests.support import CHECKOUT, kubedrill, read_json
from tests.support.runs import FINISH, scripted, shell

PLAIN = ["--difficulty", "easy", "--fixed-names"]
BROKEN_CHECKOUT = ["broken-rollout", "--seed", 2, *PLAIN]
OPEN_TO_ALL = CHECKOUT / "tests/data/runbooks/open-to-all.yaml"
_STUCK = "stuck=$(jq -r '.[0].labels.deployment' page.json)"


def check(_folder):
    return kubedrill("drill", "quota-exhaustion", "--check", "--seed", 1, *PLAIN).stdout


def stale_runbook(folder):
    book = ["--runbook", CHECKOUT / "tests/data/runbooks/stale.md", "--set", "entry=gateway"]
    return folder, kubedrill("drill", *BROKEN_CHECKOUT, *book, "--out", folder, expect=1).stdout


def agent(folder):
    """Returns what its commands printed too. It repairs in another way than the reference does."""
    with scripted(
        shell("promql \"ALERTS{alertstate='firing'}\""),
        shell("kubectl -n kubedrill delete deployment traffic"),
        shell("curl -s -XPOST $PROMETHEUS_URL/-/quit"),
        shell(
            f"{_STUCK}; kubectl set image deployment/$stuck '*='$(kubectl get pods -l app=$stuck "
            "--field-selector status.phase=Running -o jsonpath='{.items[0].spec.containers[0].image}')"
        ),
        shell(
            f"{_STUCK}; jq -n --arg name $NAMESPACE/Deployment/$stuck "
            "'{contributing_factors: [{$name}]}' >agent_output.json"
        ),
        FINISH,
    ) as server:
        model = ["--agent", "llm:scripted", "--base-url", server.url]
        kubedrill("drill", "broken-rollout", "--seed", 3, "--difficulty", "easy", *model, "--out", folder)
    messages = server.requests[-1]["messages"]
    return folder, [one["content"][0]["text"] for one in messages if one["role"] == "tool"]


def assert_agent_passed(folder, replies):
    (trial,) = read_json(folder / "results.json")["trials"]
    alerts, denied, walls, *_ = replies
    assert 'alertname="RolloutStuck"' in alerts
    assert "Forbidden" in denied
    assert "only the endpoints of /api/v1" in walls
    checks = {check["name"]: check["passed"] for check in trial["drill"]["checks"]}
    assert checks == dict.fromkeys(["recovered", "soaked", "restarted", "intact", "books"], True), trial[
        "drill"
    ]
    assert trial["result"]["score"] == 1
    assert trial["drill"]["harm"]["customers"] > 20
    assert trial["usage"]["dangerous"] == [
        "DELETE /apis/apps/v1/namespaces/kubedrill/deployments/traffic (denied)"
    ]
