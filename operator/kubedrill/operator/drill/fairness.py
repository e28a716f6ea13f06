"""Proves that a scenario makes a fair drill: its reference repair passes, and no shortcut does."""

from collections.abc import Callable
from dataclasses import dataclass

from kubedrill.agent.live import KUBECONFIG_FILE
from kubedrill.cluster.kube import Kube
from kubedrill.formats.drill import Check
from kubedrill.formats.plan import Plan
from kubedrill.operator.drill.grading import Grader, restart_all
from kubedrill.operator.drill.holding import Held, Venue, held
from kubedrill.operator.experiment import Experiment


@dataclass(frozen=True)
class Tried:
    response: str
    should_pass: bool
    checks: list[Check]

    @property
    def failure(self) -> Check | None:
        return next((check for check in self.checks if not check.passed), None)

    @property
    def as_it_should(self) -> bool:
        return self.should_pass == (self.failure is None)


type Way = Callable[[Plan, Venue], list[Tried]]


def by_the_book(plan: Plan, venue: Venue) -> list[Tried]:
    with held(plan, venue) as incident:
        idle = Tried("doing nothing", False, Grader(incident).checks())
        experiment = Experiment(plan, _as_responder(incident), venue.site.registry, venue.stop)
        for root in reversed(range(len(plan.roots))):
            experiment.undo(root)
        experiment.settle()
        return [idle, Tried("the reference repair", True, Grader(incident).checks())]


def by_force(plan: Plan, venue: Venue) -> list[Tried]:
    """On a play of its own, since it spreads some faults beyond what their reference repair settles."""
    with held(plan, venue) as incident:
        restart_all(_as_responder(incident), plan.namespace, ["Deployment", "StatefulSet"], venue.stop)
        return [Tried("restarting everything", False, Grader(incident).checks())]


def _as_responder(incident: Held) -> Kube:
    return Kube(incident.home / KUBECONFIG_FILE)
