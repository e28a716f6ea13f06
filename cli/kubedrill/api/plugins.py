"""The types for writing an agent, a sandbox or a cluster provider of your own. See docs/plugins.md."""

from kubedrill.agent.attempt import Agent, Assignment, NoAnswer, NotScored
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.request import AgentRequest
from kubedrill.agent.sandbox import CommandResult, Limits, Sandbox, Workspace
from kubedrill.cluster.provider import Cluster, Prerequisite, Provider
from kubedrill.formats.trial import Usage

__all__ = [
    "Agent",
    "AgentRequest",
    "Assignment",
    "Cluster",
    "CommandResult",
    "Equipment",
    "Limits",
    "NoAnswer",
    "NotScored",
    "Prerequisite",
    "Provider",
    "Sandbox",
    "Usage",
    "Workspace",
]
