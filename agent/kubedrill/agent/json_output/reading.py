"""Tries each reader on a command's output."""

from kubedrill.agent.json_output.claude_code import read_claude_code
from kubedrill.agent.json_output.codex import read_codex
from kubedrill.agent.json_output.events import documents
from kubedrill.agent.reported import Printed


def read_output(output: bytes) -> Printed:
    found = list(documents(output))
    return read_claude_code(found) or read_codex(found) or Printed()
