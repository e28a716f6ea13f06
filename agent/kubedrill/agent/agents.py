"""The table of the kinds of agent that `--agent` can name. A new kind is one more row, or an entry point."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from kubedrill.agent.attempt import Agent
from kubedrill.agent.command import BUILT_IN, built_in_agent, command_agent
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.live_baselines import LIVE_BASELINES, live_baseline
from kubedrill.agent.llm.agent import llm_agent
from kubedrill.agent.prompting import prompt_text
from kubedrill.agent.request import AgentRequest
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plugins import Table
from kubedrill.formats.run import Price

AGENTS = Table[Callable[[AgentRequest], Agent]](
    "kubedrill.agents",
    "agent",
    {
        "llm": llm_agent,
        "cmd": command_agent,
        **dict.fromkeys(BUILT_IN, built_in_agent),
        **dict.fromkeys(LIVE_BASELINES, live_baseline),
    },
)
_FOR_MODELS = ("api", "base_url", "model_options", "max_turns", "context_window")
_DEFAULT_PROMPTS = {"files": "plain", "cluster": "live"}


def find_agent(
    name: str,
    *,
    prompt: str | None = None,
    time_limit: int | None = None,
    price: Sequence[float] = (),
    base_url: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    max_turns: int | None = None,
    context_window: int | None = None,
    equipment: Equipment | None = None,
    api: str | None = None,
    tools: str = "files",
) -> Agent:
    """The keywords are `eval`'s options."""
    kind, argument = _parts(name)
    if (shown := tools.strip().lower()) not in _DEFAULT_PROMPTS:
        raise BadInput(f"--tools is files or cluster, and {tools!r} is not")
    if shown == "cluster" and kind in BUILT_IN:
        raise BadInput(f"{kind} reads a snapshot's files, so --tools cluster is not for it")
    return AGENTS[kind](
        AgentRequest(
            kind,
            argument,
            prompt_text(prompt or _DEFAULT_PROMPTS[shown]),
            time_limit,
            _price(price),
            base_url,
            model_options or {},
            max_turns,
            context_window,
            equipment or Equipment(),
            api,
            "cluster" if shown == "cluster" else "files",
        )
    )


def find_agents(names: Sequence[str], *, equipment: Equipment, **options: Any) -> list[Agent]:
    """An option of one kind of agent goes to those of that kind. If there is none, it is refused."""
    kinds = [_parts(name)[0] for name in names]
    agents: list[Agent] = []
    for name, kind in zip(names, kinds, strict=True):
        spared = _FOR_MODELS if "llm" in kinds and kind in ("cmd", *BUILT_IN, *LIVE_BASELINES) else ()
        is_bare = "cmd" in kinds and kind in ("llm", *BUILT_IN, *LIVE_BASELINES)
        own = {option: value for option, value in options.items() if option not in spared}
        agent = find_agent(name, equipment=None if is_bare else equipment, **own)
        if agent.name in [other.name for other in agents]:
            raise BadInput(f"--agent {agent.name} is given twice. For more trials, raise --repeats.")
        agents.append(agent)
    return agents


def require_live(name: str) -> None:
    """The built-in programs read a snapshot's files, and a drill has none to give them."""
    if _parts(name)[0] in BUILT_IN:
        raise BadInput(
            f"a drill's agent is llm:MODEL, cmd:COMMAND, rollback-all or do-nothing, and {name!r} is none"
        )


def _parts(name: str) -> tuple[str, str | None]:
    kind, colon, argument = name.partition(":")
    return kind.strip().lower(), argument.strip() if colon else None


def _price(figures: Sequence[float]) -> Price | None:
    if not figures:
        return None
    if len(figures) not in (2, 3) or not all(0 <= figure < float("inf") for figure in figures):
        raise BadInput("--price is INPUT/OUTPUT or INPUT/OUTPUT/CACHED for a million tokens, as in 1.25/10")
    return Price(input=figures[0], output=figures[1], cached=figures[2 if len(figures) == 3 else 0])
