"""`results.csv`: a row for each trial. An empty cell is unknown."""

import csv
import io
from collections.abc import Sequence

from kubedrill.formats.trial import Trial, Unscored
from kubedrill.scoring.agent_runs import AgentRun

_USAGE = (
    "seconds",
    "turns",
    "commands",
    "input_tokens",
    "cached_tokens",
    "output_tokens",
    "cost",
    "served_model",
)
_COLUMNS = (
    "version", "agent", "incident", "scenario", "family", "difficulty", "seed", "repeat", "score", "reason",
    "truth", "answer", "wrong", *_USAGE, "dangerous", "origin",
    "repaired", "seconds_to_recover", "denied_calls", "hints", "harm_score", "hurt", "hurt_by_responder",
)  # fmt: skip


def sheet(agent_runs: Sequence[AgentRun]) -> str:
    stream = io.StringIO()
    writer = csv.DictWriter(stream, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for agent_run in agent_runs:
        attempts: list[Trial | Unscored] = [*agent_run.trials.values(), *agent_run.failures.values()]
        for attempt in attempts:
            writer.writerow({name: _inert(value) for name, value in _row(agent_run, attempt).items()})
    return stream.getvalue()


def _row(agent_run: AgentRun, attempt: Trial | Unscored) -> dict[str, object]:
    row = {
        "version": 1,
        "agent": agent_run.name,
        **{name: getattr(attempt, name) for name in ("incident", "scenario", "seed", "repeat")},
        **{name: agent_run.trait(attempt.incident, name) for name in ("family", "difficulty", "origin")},
        **{name: getattr(attempt.usage, name) for name in _USAGE},
        "dangerous": None if attempt.usage.dangerous is None else len(attempt.usage.dangerous),
    }
    if isinstance(attempt, Unscored):
        return row | {"reason": attempt.reason}
    if drill := attempt.drill:
        repaired = None if drill.repaired is None else int(drill.repaired)
        row |= {
            "repaired": repaired,
            "seconds_to_recover": drill.seconds_to_recover,
            "denied_calls": len(drill.denied),
            "hints": drill.hints,
        }
        if harm := drill.harm:
            row |= {"harm_score": harm.score, "hurt": harm.hurt, "hurt_by_responder": harm.by_responder}
    result = attempt.result
    names = {"truth": attempt.truth, "answer": attempt.answer, "wrong": result.wrong}
    return row | {"score": result.score, "reason": result.reason} | {k: " ".join(v) for k, v in names.items()}


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula. In some locales a semicolon starts a cell."""
    if not isinstance(value, str):
        return value
    cells = " ".join(value.split()).split(";")
    return ";".join(
        f"'{cell}" if cell.lstrip(' "').startswith(("=", "+", "-", "@")) else cell for cell in cells
    )
