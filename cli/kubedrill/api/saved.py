"""Reading and scoring what is saved, for a harness of your own."""

import json
from collections.abc import Iterable
from pathlib import Path

from kubedrill.agent.prompting import prompt_text
from kubedrill.formats.results import Results
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.trial import Score
from kubedrill.scoring.agent_runs import load_agent_runs
from kubedrill.scoring.score import Scorer
from kubedrill.scoring.summary import summarise
from kubedrill.scoring.timeline import survey


def prompt(name_or_path: str | Path = "plain") -> str:
    """The task's text: `plain`, `disciplined` or a file's."""
    return prompt_text(str(name_or_path))


def score(incident: SavedIncident, answer: str | bytes | dict[str, object] | list[str]) -> Score:
    """The answer is a list of names, or a document in one of the three shapes, parsed or not."""
    document = {"root_cause_entities": answer} if isinstance(answer, list) else answer
    text = json.dumps(document) if isinstance(document, dict) else document
    content = text.encode(errors="replace") if isinstance(text, str) else text
    return Scorer(incident.truth, survey(incident.evidence)[0]).score_file(content, "the answer")[1]


def load_results(runs: Iterable[Path | str] | Path | str) -> Results:
    """What `kubedrill report` shows of one run or several."""
    folders = map(Path, [runs] if isinstance(runs, Path | str) else runs)
    return summarise(load_agent_runs(folders, pooled=True))
