"""The `run_shell` tool: what a model is told of it, and what it is told of each command."""

import threading

from kubedrill.agent.sandbox import HOME, Limits, Workspace

COMMAND_SECONDS = 300
_DESCRIPTION = (
    f"Runs a bash command in {HOME} and returns its exit code and output. Each call is a new shell, of "
    f"at most {{seconds}} seconds; only files in {HOME} last. Long output loses its middle."
)
DESCRIPTION = _DESCRIPTION.format(seconds=COMMAND_SECONDS)
_MOST_SHOWN = 20_000
_LONGEST_COMMAND = 100_000  # Linux takes no longer argument.


def description(seconds: int) -> str:
    """For a tool whose commands have less time."""
    return _DESCRIPTION.format(seconds=seconds)


def run_shell(workspace: Workspace, command: str, seconds: float, stop: threading.Event) -> str:
    if "\0" in command or len(command.encode()) > _LONGEST_COMMAND:
        return f"Not run: a command may hold no NUL and at most {_LONGEST_COMMAND} bytes."
    outcome = workspace.run(command, b"", Limits(seconds=min(round(seconds), COMMAND_SECONDS)), stop)
    output, half = outcome.output.decode(errors="replace"), _MOST_SHOWN // 2
    if len(output) > _MOST_SHOWN:
        output = f"{output[:half]}\n[{len(output) - _MOST_SHOWN} characters left out]\n{output[-half:]}"
    ending = f"ended, because {outcome.limit_hit}" if outcome.limit_hit else f"exit code {outcome.exit_code}"
    return f"[{ending}]\n{output}"
