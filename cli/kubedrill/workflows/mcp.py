"""`mcp`: trials for an agent that connects as an MCP client. Each begins when the client asks for a page."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Event
from typing import Literal

from kubedrill.agent.mcp.agent import McpAgent
from kubedrill.agent.prompting import prompt_text
from kubedrill.agent.request import AgentRequest
from kubedrill.agent.sandboxes import open_sandbox, sandbox_name
from kubedrill.evaluation.claims import claimed
from kubedrill.evaluation.runs import record_run, require_same_settings
from kubedrill.evaluation.snapshot_trials import SnapshotTrials, key_of
from kubedrill.evaluation.trial import AnswerKept
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.extras import require_extra
from kubedrill.formats.names import checked_line
from kubedrill.formats.progress import Reporter
from kubedrill.formats.saved import SavedIncident, load_incidents
from kubedrill.report.files import save_results
from kubedrill.workflows.outcomes import Outcome

type NextTrial = Callable[[], Outcome]


def client_agent(name: str | None, prompt: str, time_limit: int | None, *, live: bool) -> McpAgent:
    require_extra("mcp", "mcp", "`kubedrill mcp`")
    tools: Literal["files", "cluster"] = "files" if live else "cluster"
    return McpAgent(
        AgentRequest(
            "mcp", name and checked_line(name, "--name"), prompt_text(prompt), time_limit, tools=tools
        )
    )


def snapshot_trials(
    folder: Path, out: Path, report: Reporter, agent: McpAgent, *, repeats: int, sandbox: str
) -> list[NextTrial]:
    """Those that the run lacks."""
    choice, incidents = sandbox_name(sandbox), load_incidents(folder, allow_withheld=True)
    with claimed(out, agent.settings):
        record_run(out, agent, incidents, repeats)

    def make(incident: SavedIncident, repeat: int) -> Outcome:
        with claimed(out, agent.settings), open_sandbox(report, choice) as opened:
            if not require_same_settings(out, agent.settings):  # Another command may have come between.
                record_run(out, agent, incidents, repeats)
            try:
                trial = SnapshotTrials(out, opened).make(incident, agent, repeat, Event())
            except AnswerKept:
                return Outcome(incident.scenario, incident.seed, "answered", "")
        save_results(out)
        return Outcome(incident.scenario, incident.seed, "scored", "", trial=trial)

    return [
        partial(make, incident, repeat)
        for repeat in range(1, repeats + 1)
        for incident in incidents
        if not (key := key_of(incident, agent, repeat)).folder(out).exists()
        and not key.answer_folder(out).exists()
    ]


def serve(
    agent: McpAgent, trials: Sequence[NextTrial], report: Reporter, *, listening: Callable[[], None]
) -> None:
    """Until the client leaves. `report` is told no scenario or score, since a client may show that log."""
    agent.concluded("", more=bool(trials))
    listening()
    failures = []
    for number, make in enumerate(trials, 1):
        if not agent.await_request():
            break
        more, failure = number < len(trials), None
        try:
            if (outcome := make()).status not in ("scored", "answered"):
                failure = outcome.message
        except KubedrillError as error:
            more, failure = more and not isinstance(error, BadInput), str(error)
        if failure:
            failures.append(failure)
            report(f"trial {number} of {len(trials)} is unscored: {failure}", "warning")
            agent.concluded("That incident could not be held, through no fault of yours.", more=more)
        else:
            report(f"trial {number} of {len(trials)} is saved")
            agent.concluded("That incident is closed.", more=more)
        if not more:
            break
    agent.await_leaving()
    if failures:
        raise KubedrillError(f"not every trial was scored: {failures[0]}")
