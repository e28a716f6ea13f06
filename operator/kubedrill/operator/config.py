"""How one operator works."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.attempt import Agent
from kubedrill.agent.sandbox import Sandbox
from kubedrill.drills.responder import Responder
from kubedrill.evaluation.journal import Budget
from kubedrill.formats.documents import Json


@dataclass(frozen=True)
class OperatorConfig:
    out: Path
    jobs: int  # Incidents and Drills in flight at once.
    allow_cluster_wide: bool = True
    sandbox: Sandbox | None = None  # For Trials.
    trial_jobs: int = 1
    # Makes every Trial, whatever that names. So a command's options and keys are in no resource.
    agent: Agent | None = None
    holds_drills: bool = False  # Only on a cluster that no traffic can leave, or with --allow-drills.
    responder_for: Callable[[Json], Responder] | None = None  # Given a Drill's spec.
    budget: Budget | None = None
    liveness_endpoint: str | None = None
