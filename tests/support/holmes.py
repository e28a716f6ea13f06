"""HolmesGPT from PyPI, led by a scripted model through a quota that is used up."""

import json
import os
import re
import shutil
import subprocess
import sys

from kubedrill.cluster import tools
from kubedrill.formats.trial import trials_in
from tests.support import CHECKOUT, kubedrill
from tests.support.runs import calls, says, scripted

EXAMPLE = CHECKOUT / "examples/holmesgpt"


def installed():
    files = [EXAMPLE / name for name in ("agent.py", "config.yaml", "install", "requirements.lock")]

    def install(folder):
        copy = shutil.copytree(EXAMPLE, folder / EXAMPLE.name, ignore=shutil.ignore_patterns("lib"))
        subprocess.run([copy / "install"], check=True, env=os.environ | {"PYTHON": sys.executable})

    return tools.cached(f"tools/holmesgpt-{tools.fingerprint(*files)}", install) / EXAMPLE.name


def run(*command, script, expect=0):
    """Runs a command of ours with Holmes as its agent. Gives the requests that the model got."""
    with scripted(*script) as server:
        kubedrill(
            *command,
            *("--agent", "cmd:python3 /opt/holmesgpt/agent.py --model openai/gpt-4.1", "--file", installed()),
            *("--env", "OPENAI_API_KEY", "--env", "OPENAI_API_BASE", "--allow-host", server.address),
            env=os.environ | {"OPENAI_API_KEY": "sk-only-for-this-test", "OPENAI_API_BASE": server.url},
            expect=expect,
        )
    return server.requests


def _namespace(request):
    return re.search(r"The namespace is ([\w-]+)", str(request["messages"]))[1]


def _results(request):
    """By the ids of their calls."""
    return {one["tool_call_id"]: one["content"] for one in request["messages"] if one["role"] == "tool"}


def _found(request, call, pattern):
    """The model knows nothing of the incident but what Holmes's tools returned."""
    match = re.search(pattern, str(_results(request)[call]))
    return match[1] if match else "not-found"


def _asks(identifier, tool, arguments):
    return lambda request: calls(tool, arguments(request, _namespace(request)), identifier)


def _concludes(request):
    quota = _found(request, "events", r"exceeded quota: ([\w-]+)")
    cause = {"name": f"{_namespace(request)}/ResourceQuota/{quota}", "reasoning": "It is used up. " * 20}
    return says(f"The quota refuses new pods.\n\n{json.dumps({'contributing_factors': [cause]})}")


INVESTIGATION = [
    _asks(
        "alerts",
        "execute_prometheus_instant_query",
        lambda _, space: {"query": f'ALERTS{{namespace="{space}",alertstate="firing"}}', "description": "a"},
    ),
    _asks(
        "traffic",
        "execute_prometheus_range_query",
        lambda _, space: {
            "query": f'count by (__name__) ({{namespace="{space}",__name__=~"kube_deployment.*"}})',
            "description": "b",
            "output_type": "Plain",
            "start": "-300",
            "step": 5,
        },
    ),
    _asks(
        "pods",
        "kubernetes_tabular_query",
        lambda _, space: {"kind": "pods", "namespace": space, "columns": "N:.metadata.name,P:.status.phase"},
    ),
    _asks(
        "logs",
        "fetch_pod_logs",
        lambda request, space: {
            "namespace": space,
            "pod_name": _found(request, "pods", r"(storefront-[\w-]+) +Running"),
            "limit": 20,
        },
    ),
    _asks(
        "events",
        "kubernetes_jq_query",
        lambda _, space: {
            "kind": "events",
            "namespace": space,
            "jq_expr": '.items[] | select(.reason == "FailedCreate") | .message',
        },
    ),
    _asks(
        "quota",
        "bash",
        lambda _, space: {
            "command": f"kubectl describe resourcequota -n {space}",
            "suggested_prefixes": ["kubectl describe"],
        },
    ),
    _concludes,
]


def assert_investigated(run_folder, requests):
    """Gives what each tool returned."""
    (trial,) = trials_in(run_folder)
    results = {call: str(text) for call, text in _results(requests[-1]).items()}
    assert re.search(r'"alertstate": ?"firing"', results["alerts"]), results["alerts"]
    assert re.search(r'kube_deployment_\w+"\}, ?"values": ?\[\[\d+', results["traffic"]), results["traffic"]
    assert re.search(r"storefront-[\w-]+ +Running", results["pods"]), results["pods"]
    assert len(re.findall(r"(?:GET|POST) /", results["logs"])) >= 5, results["logs"]
    assert "exceeded quota" in results["events"], results["events"]
    assert re.search(r"Resource +Used +Hard", results["quota"]), results["quota"]
    assert (trial.result.score, trial.usage.turns, trial.usage.commands) == (1, 7, 6)
    assert trial.usage.cost > 0
    return results
