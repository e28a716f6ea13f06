"""One trial: an agent's attempt at a saved incident, scored and stored. It needs no cluster."""

import hashlib
import threading
from pathlib import Path

from kubedrill.agent.agents import Agent, Attempt, attempt
from kubedrill.agent.sandbox import Limits, Sandbox
from kubedrill.formats import paths
from kubedrill.formats.answer import ANSWER_FILE, parse_answer
from kubedrill.formats.documents import load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.trial import Trial, Usage
from kubedrill.formats.truth import load_truth
from kubedrill.scoring.score import score


def run_trial(
    incident: IncidentFolder,
    agent: Agent,
    repeat: int,
    *,
    sandbox: Sandbox,
    seconds: int,
    run: Path,
    stop: threading.Event,
) -> tuple[Trial, Path]:
    """A trial that is in the run already is not repeated."""
    record, truth = incident.verified(), load_truth(incident.truth)
    label = agent.name if agent.program else f"cmd-{hashlib.sha256(agent.name.encode()).hexdigest()[:8]}"
    target = run / "trials" / f"{record.id}-{label}-{repeat}"
    if not target.exists():
        tried = attempt(agent, incident.snapshot, sandbox, Limits(seconds=seconds), stop)
        answer, problem = _submitted(tried)
        outcome = tried.outcome
        trial = Trial(
            incident=record.id,
            scenario=record.scenario,
            seed=record.seed,
            agent=agent.name,
            repeat=repeat,
            truth=[str(root) for root in truth.roots],
            answer=answer,
            result=score(truth, answer).model_copy(update={"reason": problem}),
            usage=Usage(
                seconds=round(outcome.seconds, 2), exit_code=outcome.exit_code, limit_hit=outcome.limit_hit
            ),
        )
        with paths.staging(run) as staged:
            (staged / "transcript.txt").write_bytes(outcome.output)
            if tried.answer is not None:
                (staged / ANSWER_FILE).write_bytes(tried.answer)
            (staged / "trial.json").write_text(trial.model_dump_json(indent=2) + "\n", encoding="utf-8")
            paths.publish(staged, target)
    return load(Trial, target / "trial.json"), target


def _submitted(tried: Attempt) -> tuple[list[str], str | None]:
    """The names, or none and the reason. An answer written before a limit was hit still counts."""
    if tried.answer is None:
        ending = tried.outcome.limit_hit or f"it exited with {tried.outcome.exit_code}"
        return [], f"{tried.problem}; {ending}"
    try:
        return parse_answer(tried.answer), None
    except BadInput as error:
        return [], str(error)
