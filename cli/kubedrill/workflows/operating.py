"""`operator`: serving, from this machine, the resources that someone applies with kubectl."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from kubedrill.agent.agents import find_agent, require_live
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandboxes import open_sandbox, sandbox_name
from kubedrill.cluster import providers
from kubedrill.cluster.pacing import default_jobs
from kubedrill.drills.agent_responder import AgentResponder
from kubedrill.drills.responder import Responder
from kubedrill.drills.runbook_responder import DEFAULT_STEP_SECONDS, RunbookResponder
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.formats import limits, paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.runbook import parse_runbook
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.controller import operating
from kubedrill.operator.installation import has_operator, prepare
from kubedrill.operator.sweeping import sweep


def serve(out: Path, report: Reporter, *, jobs: int | None, sandbox: str) -> NoReturn:
    """Until it is interrupted, or the cluster goes."""
    cluster, choice = providers.kept(), sandbox_name(sandbox)
    if has_operator(kube := cluster.connect()):
        raise BadInput("the cluster has an operator of its own, which serves these resources")
    paths.require_writable(out)
    prepare(kube, cluster, report)
    sweep(kube, report)
    with open_sandbox(report, choice) as opened:
        config = OperatorConfig(
            out,
            jobs or default_jobs(cluster.provider),
            sandbox=opened,
            holds_drills=cluster.provider in providers.ISOLATED,
            responder_for=partial(_responder, choice, report),
        )
        with operating(kube, config) as operator:
            report("Serving. `kubectl get incidents,drills,trials` shows the work.")
            while True:
                time.sleep(2)
                operator.check()


def _responder(sandbox: str, report: Reporter, spec: Json) -> Responder:
    limit = spec.get("timeLimit")
    if "agent" in spec:
        require_live(spec["agent"])
        agent = find_agent(spec["agent"], prompt="live", time_limit=limit)
        return AgentResponder(agent, ResponderSandbox.ready(sandbox, agent.equipment, report))
    runbook = parse_runbook(spec["runbook"].encode(), Path("spec.runbook"), spec.get("values", {}))
    seconds = min(limit or DEFAULT_STEP_SECONDS, limits.STEP_SECONDS)
    # It has no file's name, and a changed runbook must not be given the trial of the old one.
    named = replace(runbook, name=runbook.sha256[:8])
    return RunbookResponder(named, ResponderSandbox.ready(sandbox, Equipment(), report), seconds)
