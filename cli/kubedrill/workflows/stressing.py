"""`stress`: one shift, for an agent, a person or the reference repairs."""

from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.agents import require_live
from kubedrill.agent.attempt import Agent
from kubedrill.agent.sandboxes import sandbox_name
from kubedrill.cluster import monitoring, site
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.pacing import pacer_for
from kubedrill.cluster.provider import Provider
from kubedrill.cluster.testbed import Testbed
from kubedrill.drills import access, named_cluster
from kubedrill.drills.agent_responder import AgentResponder
from kubedrill.drills.responder import Responder
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.shift import ShiftEvent, ShiftResult, load_stages
from kubedrill.operator.shift import play_shift
from kubedrill.operator.status import Condition
from kubedrill.planning.selection import Selection, seed_of
from kubedrill.planning.shift import ShiftPlan, draw_shift
from kubedrill.report import figures
from kubedrill.workflows.connection import connected, provider_for
from kubedrill.workflows.drilling import require_drill_cluster


@dataclass(frozen=True)
class Shift:
    """Which shift to hold, and where."""

    plan: ShiftPlan
    provider: Provider
    out: Path


@dataclass(frozen=True)
class _Narrator:
    report: Reporter

    def phase(self, name: str, message: str) -> None:
        self.report(message[:1].upper() + message[1:])

    def judged(self, condition: Condition) -> None:
        """A part that fails raises."""


def plan_shift(
    seed: int | None, stages: Path | None, cluster: ClusterOptions, out: Path, *, fixed_names: bool = False
) -> Shift:
    require_drill_cluster(cluster)
    plan = draw_shift(load_stages(stages), seed_of(Selection(seed=seed)), fixed_names=fixed_names)
    if out.is_dir() and any(out.iterdir()):
        raise BadInput(f"{out} is not empty, and a shift needs a folder of its own")
    paths.require_writable(out)
    return Shift(plan, provider_for(cluster, [plan.draw]), out)


def stress_agent(
    shift: Shift, agent: Agent, report: Reporter, *, sandbox: str, max_cost: float | None
) -> ShiftResult:
    require_live(agent.name)
    ready = ResponderSandbox.ready(sandbox_name(sandbox, shift.provider.name), agent.equipment, report)
    return hold_shift(shift, AgentResponder(agent, ready), report, max_cost=max_cost)


def hold_shift(
    shift: Shift,
    responder: Responder | None,
    report: Reporter,
    *,
    max_cost: float | None = None,
    blind: bool = False,
) -> ShiftResult:
    """With no responder, the reference repairs take it. With `blind`, no event is reported."""

    def tell(event: ShiftEvent) -> None:
        if not blind:
            report(figures.shift_event(event))

    with connected(shift.provider, report, [shift.plan.draw]) as kube:
        access.require_enforcement(known := site.require(kube))
        if known.named:
            named_cluster.require_guarded(kube)
        if lack := known.lacks(shift.plan.draw.plan.needs):
            raise BadInput(f"this cluster cannot hold a shift: {lack}")
        access.isolate_monitoring(kube)
        monitoring.await_ready(kube)
        shift.out.mkdir(parents=True, exist_ok=True)
        testbed = Testbed(kube, known, pacer_for(known))
        return play_shift(
            shift.plan, testbed, _Narrator(report), responder, out=shift.out, max_cost=max_cost, tell=tell
        )
