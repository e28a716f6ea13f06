"""Tells a command in a sentence from the mere name of one, and one that reads from one that may write."""

import re
from itertools import pairwise

PROGRAMS = ("kubectl", "oc", "helm", "promql", "curl")

_OTHER_PROGRAM = re.compile(
    r"(sudo|ssh|git|docker|systemctl|journalctl|gcloud|aws|az|terraform|psql|knife|[\w-]+ctl|[\w-]+-cli) \S"
)
_WARNING = re.compile(
    r"\b(never|do not|don.t|must not|should not|avoid|instead of)\b[^.:;,!?]*$", re.IGNORECASE
)
_WITH_VALUES = ("-n", "--namespace", "--context", "--kubeconfig", "-o", "--output", "-c", "--container")
_WHOLE_BY_ITSELF = re.compile(r"(cluster-info|version|events|api-resources|list|ls|config [gcv])")
_NEEDS_KIND_AND_NAME = ("rollout", "set", "create", "delete", "edit", "scale", "patch", "label", "annotate")
_READS = re.compile(
    r"(get|describe|logs|top|events|explain|version|cluster-info|api-resources|list|ls|status|history"
    r"|rollout (status|history)|auth can-i)( |$)"
)
_FILTERS = ("grep", "egrep", "jq", "head", "tail", "sort", "uniq", "wc", "cut", "tr", "column")
_QUOTED = re.compile(r"""'[^']*'|"[^"`$]*"|<[\w -]+>""")


def is_command(text: str) -> bool:
    return text.partition(" ")[0] in (*PROGRAMS, "export") or bool(_OTHER_PROGRAM.match(text))


def why_not_run(command: str, lead_in: str) -> str | None:
    program, words = command.partition(" ")[0], _operands(command)
    if program not in (*PROGRAMS, "export"):
        return f"`{program}` runs only from a block marked sh"
    if _WARNING.search(lead_in):
        return "its sentence warns against it"
    if program in ("kubectl", "oc", "helm"):
        # `deployment/cart` is a kind and a name.
        count = len(words) + any("/" in word for word in words[1:]) + ("--all" in command.split())
        needed = 3 if words and words[0] in _NEEDS_KIND_AND_NAME else 2
        is_whole = count >= needed or bool(_WHOLE_BY_ITSELF.match(" ".join(words)))
    else:
        is_whole = bool(words) and (program != "export" or "=" in command)
    if not is_whole or re.search(r" (\.\.\.|…|--help)( |$)", command):
        return "it names a command without spelling it out"
    return None


def only_reads(script: str) -> bool:
    """When in doubt, it does not."""
    for part in re.split(r"[|;&\n`]|\$\(", _QUOTED.sub("_", script.replace("\\\n", " "))):
        program = part.strip().partition(" ")[0]
        reads = program in ("kubectl", "oc", "helm") and _READS.match(" ".join(_operands(part)))
        if program and not reads and program not in ("promql", *_FILTERS):
            return False
    return True


def _operands(command: str) -> list[str]:
    words = command.split()
    return [word for last, word in pairwise(words) if not word.startswith("-") and last not in _WITH_VALUES]
