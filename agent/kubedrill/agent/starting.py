"""Tells a command that never started from an agent that ran and found nothing."""

import re

from kubedrill.agent.attempt import FatalToRun, NotScored
from kubedrill.agent.sandbox import CommandResult

_CANNOT_EXECUTE = (126, 127)  # As shells, `env` and the loader exit.
_LONGEST_COMPLAINT = 20_000
_FAILED_IMPORT = re.compile(r"^(?:ModuleNotFound|Import)Error: .*(?=\n?\Z)", re.MULTILINE)
# Each of these must be all that was printed, since an agent's own commands may fail in the same words.
_COMPLAINTS = [
    r"(?P<why>(?:ba)?sh: .*(?:not found|No such file or directory|cannot execute.*|bad interpreter.*))\n",
    r"(?P<why>bash: -c: line \d+: (?:syntax error|unexpected EOF).*)\n(?:bash: -c: .*\n)*",
    r"(?P<why>bwrap: .*)\n",
    r"(?P<why>.*: error while loading shared libraries: .*)\n",
    r"(?P<why>\S+: \S+: version `[\w.]+' not found.*)\n(?:\S+: \S+: version .*\n)*",
    r"(?P<why>\S*python[\d.]*: (?:can't open file|No module named|Error while finding module) .*)\n",
    r"Traceback \(most recent call last\):\n(?: .*\n)*(?P<why>(?:ModuleNotFound|Import)Error: .*)\n",
    r'  File ".*\n(?: .*\n)*(?P<why>(?:Syntax|Indentation)Error: .*)\n',
    r"\n?node:internal/.*\n(?:(?: .*)?\n)*(?P<why>Error.*: Cannot find (?:module|package) .*)\n(?s:.*)",
]


def require_started(outcome: CommandResult) -> None:
    """For a command that gave no answer. Raises where the fault lies with how it was set up."""
    if outcome.limit_hit:
        return
    text = outcome.output[-_LONGEST_COMPLAINT:].decode(errors="replace")
    for complaint in _COMPLAINTS if len(outcome.output) <= _LONGEST_COMPLAINT else ():
        if found := re.fullmatch(complaint, text):
            raise FatalToRun(
                f"the agent could not start: {found['why'][:500]}. "
                "The sandbox holds only its own tools and what --file or --image brings."
            )
    last = text.strip().rpartition("\n")[2][:500] or "it printed nothing"
    if outcome.exit_code and (failed := _FAILED_IMPORT.search(text)):
        raise NotScored(f"the agent ended on an import that failed: {failed[0][:500]}")
    if outcome.exit_code in _CANNOT_EXECUTE:
        raise NotScored(f"the agent exited with {outcome.exit_code}, as when a program cannot be run: {last}")
