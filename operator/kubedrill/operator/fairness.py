"""Proves that a scenario makes a fair drill: its reference repair passes, and no shortcut does."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from kubedrill.agent.live import KUBECONFIG_FILE
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.testbed import Testbed
from kubedrill.drills.grading import Grader, restart_all
from kubedrill.drills.session import Session
from kubedrill.operator.experiment import Experiment
from kubedrill.operator.status import Condition


def _reference_repair(session: Session) -> Iterator[Condition]:
    yield _graded(session, "DoingNothing", "doing nothing", should_pass=False)
    testbed = _as_responder(session)
    experiment = Experiment(session.plan, testbed.kube, testbed.site.registry, testbed.stop)
    for root in reversed(range(len(session.plan.roots))):
        experiment.undo(root)
    experiment.settle()
    yield _graded(session, "ReferenceRepair", "the reference repair", should_pass=True)


def _restart_everything(session: Session) -> Iterator[Condition]:
    """A drill of its own, since it spreads some faults beyond what their reference repair settles."""
    restart_all(_as_responder(session), session.plan.namespace, ["Deployment", "StatefulSet"])
    yield _graded(session, "RestartingEverything", "restarting everything", should_pass=False)


# By the names that a Drill's `spec.check` takes. A condition holds if the grade was the right one.
CHECKS: dict[str, Callable[[Session], Iterator[Condition]]] = {
    "reference-repair": _reference_repair,
    "restart-everything": _restart_everything,
}
RESPONSES = ("DoingNothing", "ReferenceRepair", "RestartingEverything")


def _graded(session: Session, name: str, response: str, *, should_pass: bool) -> Condition:
    grader = Grader(session)
    failure = next((check for check in grader.checks() if not check.passed), None)
    ending = f"fails, not {failure.name}: {failure.finding}" if failure else "passes"
    if harm := grader.harm:
        ending += f" (harm score {harm.score:.2f}, {harm.hurt} hurt)"
    return Condition(name, should_pass == (failure is None), f"{response} {ending}")


def _as_responder(session: Session) -> Testbed:
    return replace(session.testbed, kube=Kube(session.home / KUBECONFIG_FILE))
