"""The options that choose and equip an agent, declared once for every command that runs one."""

import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kubedrill.cli.grouping import with_group
from kubedrill.formats.errors import BadInput

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent

_ANY, _LLM, _CMD = "Any agent", "llm: agents", "cmd: agents"


def _option(panel: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, show_default=False, **more)


MaxCost = Annotated[
    float | None, _option(_ANY, "AMOUNT", "Stop once the run has spent this, on all its agents.", min=0)
]


def _chosen(
    agent: Annotated[
        list[str] | None,
        _option(_ANY, "A", "triage (the default), a blind baseline, llm:MODEL or cmd:COMMAND. Repeatable."),
    ] = None,
    name: Annotated[
        list[str] | None, _option(_ANY, "TEXT", "Its row on a leaderboard. One for each --agent.")
    ] = None,
    prompt: Annotated[
        str | None,
        _option(_ANY, "P", "plain, disciplined, or a file. Default: plain, or live for --tools cluster."),
    ] = None,
    tools: Annotated[
        str, _option(_ANY, "T", "files (the default), or cluster: kubectl and PromQL over the snapshot.")
    ] = "files",
    time_limit: Annotated[
        int | None, _option(_ANY, "SECONDS", "For one trial. Default: 600, or 3600 for llm:.", min=1)
    ] = None,
    price: Annotated[
        str | None,
        _option(_ANY, "IN/OUT[/CACHED]", "Of a million tokens. Default: from a table of known models."),
    ] = None,
    api: Annotated[
        str | None,
        _option(
            _LLM, "NAME", "chat, responses, messages or gemini. Default: by the model; chat with a base URL."
        ),
    ] = None,
    base_url: Annotated[
        str | None, _option(_LLM, "URL", "The endpoint. Default: that of the model's maker.")
    ] = None,
    model_option: Annotated[
        list[str] | None,
        _option(_LLM, "NAME=VALUE", "A field of each request, such as reasoning_effort=high."),
    ] = None,
    max_turns: Annotated[int | None, _option(_LLM, "N", "Default: 100.", min=1)] = None,
    context_window: Annotated[
        int | None, _option(_LLM, "TOKENS", "The model summarises at 70% of it. Default: 128000.", min=1)
    ] = None,
    file: Annotated[list[Path] | None, _option(_CMD, "PATH", "A file or folder, shown as /opt/NAME.")] = None,
    image: Annotated[str | None, _option(_CMD, "NAME", "A Docker image to run the command in.")] = None,
    env: Annotated[list[str] | None, _option(_CMD, "NAME", "A variable of yours to pass on.")] = None,
    allow_host: Annotated[
        list[str] | None, _option(_CMD, "HOST[:PORT]", "Its model's endpoint. All else stays closed.")
    ] = None,
) -> "list[Agent]":
    from kubedrill.agent.agents import find_agents
    from kubedrill.agent.equipment import Equipment
    from kubedrill.agent.naming import named
    from kubedrill.agent.sandboxes import image_id

    agents = find_agents(
        agent or ["triage"],
        prompt=prompt,
        time_limit=time_limit,
        price=_figures(price),
        base_url=base_url,
        model_options=dict(map(_field, model_option or [])),
        max_turns=max_turns,
        context_window=context_window,
        equipment=Equipment.gather(file or [], image and image_id(image), env or [], allow_host or []),
        api=api,
        tools=tools,
    )
    return list(map(named, agents, _names(name, len(agents))))


def with_agents(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces the command's parameter `agents` by these options, and passes it the agents that they make."""
    return with_group(command, "agents", inspect.signature(_chosen).parameters, _chosen)


def with_live_agents(command: Callable[..., None]) -> Callable[..., None]:
    """Likewise for a drill, where there may be no agent, and where none has a snapshot to read."""
    options = dict(inspect.signature(_chosen).parameters)
    del options["tools"]
    agent = _option(_ANY, "A", "llm:MODEL or cmd:COMMAND answers the page. Repeatable.")
    prompt = _option(_ANY, "P", "live (the default), or a file. The page follows it.")
    options["agent"] = options["agent"].replace(annotation=Annotated[list[str] | None, agent])
    options["prompt"] = options["prompt"].replace(annotation=Annotated[str | None, prompt])

    def chosen(agent: list[str] | None, **rest: Any) -> "list[Agent]":
        if not agent:
            if given := [name for name, value in rest.items() if value]:
                raise BadInput(f"--{given[0].replace('_', '-')} goes with --agent")
            return []
        from kubedrill.agent.agents import require_live

        for one in agent:
            require_live(one)
        return _chosen(agent, prompt=rest.pop("prompt") or "live", **rest)

    return with_group(command, "agents", options, chosen)


def _names(given: list[str] | None, agents: int) -> list[str | None]:
    if given and len(given) != agents:
        raise BadInput(
            f"give one --name for each --agent, in the same order: there are {len(given)} for {agents}"
        )
    if given and len({" ".join(name.split()) for name in given}) < agents:
        raise BadInput("two agents have the same --name")
    return [*given] if given else [None] * agents


def _figures(price: str | None) -> list[float]:
    """Not parted by commas, with which many people write decimals."""
    try:
        return [float(figure.strip().removeprefix("$")) for figure in price.split("/")] if price else []
    except ValueError as error:
        raise BadInput(f"--price {price} is not INPUT/OUTPUT with decimal points, as in 1.25/10") from error


def _field(option: str) -> tuple[str, Any]:
    """A value is JSON where it can be, and otherwise text."""
    name, equals, value = (part.strip() for part in option.partition("="))
    if not name or not equals or not value:
        raise BadInput(f"--model-option {option} is not NAME=VALUE")
    try:
        return name, json.loads(value.lower() if value in ("True", "False") else value, parse_constant=str)
    except ValueError as error:
        if value.startswith(("{", "[")):
            raise BadInput(f"--model-option {name} is not valid JSON: {error}") from error
        return name, value
