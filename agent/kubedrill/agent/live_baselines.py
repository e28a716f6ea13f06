"""Baselines for drills and shifts. Like any agent, they have only a responder's access."""

from kubedrill.agent.command import CommandAgent
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.live import OWN_PROGRAMS
from kubedrill.agent.request import AgentRequest
from kubedrill.formats.errors import BadInput

ROLLBACK_ALL = OWN_PROGRAMS / "rollback-all.sh"
LIVE_BASELINES = ("do-nothing", "rollback-all")


def live_baseline(request: AgentRequest) -> CommandAgent:
    if request.argument is not None:
        raise BadInput(f"unknown agent {request.name!r}. {request.kind} takes nothing after a colon.")
    request.refuse_model_options()
    request.refuse_equipment()
    nothing = """echo '{"contributing_factors": []}'"""
    command = ROLLBACK_ALL.read_text(encoding="utf-8") if request.kind == "rollback-all" else nothing
    return CommandAgent(request.name, request.settings(), request.prompt, command, Equipment())
