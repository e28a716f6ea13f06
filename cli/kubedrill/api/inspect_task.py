"""Incidents as an Inspect AI task: `inspect eval kubedrill/incidents -T folder=DIR`."""

import logging
import threading
from contextlib import ExitStack

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver
from inspect_ai.tool import Tool, ToolDef

from kubedrill import api
from kubedrill.agent import shell
from kubedrill.agent.attempt import NoAnswer, written_answer
from kubedrill.agent.prompting import snapshot_briefing
from kubedrill.agent.sandbox import Workspace
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.formats.answer import printed_answer
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.trial import ROLES
from kubedrill.scoring.score import Scorer as TruthScorer

_TURNS = 100


class _OpenSample:
    """One sample's workspace. It lasts until the sample is scored."""

    def __init__(self, incident: SavedIncident) -> None:
        self.incident, self._stop = incident, threading.Event()
        with ExitStack() as stack:
            sandbox = stack.enter_context(open_sandbox(logging.getLogger(__name__).info))
            snapshot = stack.enter_context(incident.snapshot())
            self.workspace: Workspace = stack.enter_context(sandbox.workspace(snapshot))
            self._opened = stack.pop_all()

    def tool(self) -> Tool:
        async def run_shell(command: str) -> str:
            arguments = self.workspace, command, shell.COMMAND_SECONDS, self._stop
            return await to_thread.run_sync(shell.run_shell, *arguments, abandon_on_cancel=True)

        parameters = {"command": "The bash command."}
        return ToolDef(run_shell, "run_shell", shell.DESCRIPTION, parameters, parallel=False).as_tool()

    def close(self) -> None:
        self._stop.set()
        self._opened.close()


# By sample. Inspect builds a scorer from its name and logs its arguments, so these cannot be passed to it.
_samples: dict[str, _OpenSample] = {}


@task
def incidents(folder: str, prompt: str = "plain") -> Task:
    """`folder` is what `kubedrill eval` takes, and `prompt` what its `--prompt` does."""
    saved, text = {incident.id: incident for incident in api.load_incidents(folder)}, api.prompt(prompt)

    @solver
    def open_workspace() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            sample = _samples[state.uuid] = await to_thread.run_sync(_OpenSample, saved[str(state.sample_id)])
            state.tools.append(sample.tool())
            return state

        return solve

    samples = [
        Sample(
            id=one.id,
            input=text + snapshot_briefing(one.evidence),
            target=TruthScorer(one.truth).roots,
            metadata={"scenario": one.scenario, "family": one.family, "difficulty": one.difficulty},
        )
        for one in saved.values()
    ]
    return Task(
        dataset=samples,
        setup=open_workspace(),
        solver=generate(),
        scorer=root_cause(),
        cleanup=_close_workspace,
        epochs=3,
        message_limit=2 * _TURNS + 1,
    )


@scorer(metrics=[mean(), stderr(cluster="scenario")])
def root_cause() -> Scorer:
    async def judge(state: TaskState, target: Target) -> Score:
        sample = _samples[state.uuid]
        written = await to_thread.run_sync(
            written_answer, sample.workspace, "nor did its last message hold one"
        )
        said = printed_answer(state.output.completion.encode(errors="replace"), state.input_text)
        answer = (said or written) if isinstance(written, NoAnswer) else written
        if isinstance(answer, NoAnswer):
            return Score(value=0.0, explanation=answer.reason)
        result = await to_thread.run_sync(api.score, sample.incident, answer)
        findings = [f"{verdict.name} is {ROLES[verdict.role]}" for verdict in result.verdicts]
        findings += [f"{root} was missed" for root in result.missed]
        return Score(
            value=result.score,
            answer=answer.decode(errors="replace"),
            explanation=result.reason or "; ".join(findings),
        )

    return judge


async def _close_workspace(state: TaskState) -> None:
    if sample := _samples.pop(state.uuid, None):
        await to_thread.run_sync(sample.close)
