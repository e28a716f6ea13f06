"""Results that tell nothing of any incident, and so can be published while the set stays in use."""

from collections.abc import Sequence
from dataclasses import replace

from kubedrill.formats.results import Gate, Results, Standing
from kubedrill.formats.run import agent_label
from kubedrill.scoring.agent_runs import AgentRun, tell_apart
from kubedrill.scoring.summary import general_warnings, summarise

# What may be shown is listed, so that a field that is added later stays out until someone has thought of it.
_SHOWN = (
    "agent", "incidents", "trials", "unscored", "mean_score", "interval", "all_repeats_correct", "mean_cost",
    "mean_turns", "mean_tokens", "mean_seconds", "dangerous_commands", "by_difficulty", "served_models",
    "repaired", "denied_calls", "hints", "own_price", "suite", "packed_set", "drills",
)  # fmt: skip
_NAMED_KINDS = ("llm:", "mcp:", "on-call:")  # What follows is a model's name, or one that a person chose.


def with_public_names(agent_runs: Sequence[AgentRun]) -> list[AgentRun]:
    """A command, a runbook's file or a run's folder may spell out a root or a scenario."""
    renamed = [replace(one, name=one.given_name or _public(one.agent)) for one in agent_runs]
    tell_apart(renamed, range(1, len(renamed) + 1))
    return renamed


def summarise_without_truths(agent_runs: Sequence[AgentRun], gates: Sequence[Gate] = ()) -> Results:
    """Of runs that have their public names."""
    whole = summarise(agent_runs)
    return Results(
        truths=False,
        agents=list(map(_standing, whole.agents)),
        comparisons=whole.comparisons,
        choices=whole.choices,
        gates=[gate.model_copy(update={"regressed": []}) for gate in gates],
        warnings=list(general_warnings(agent_runs)),
        trials=[],
        unscored=[],
    )


def _public(agent: str) -> str:
    return agent if agent.startswith(_NAMED_KINDS) else agent_label(agent)


def _standing(whole: Standing) -> Standing:
    shown = {field: getattr(whole, field) for field in _SHOWN}
    return Standing(**shown, run="", mistakes={}, by_family={}, settings=None, incidents_sha256=None)
