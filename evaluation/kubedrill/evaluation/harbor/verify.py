"""A task's verifier: `verify.py ANSWER LOGS`. It runs beside the truth, and beside a copy of the scorer."""

import sys
from pathlib import Path

from kubedrill.formats.limits import ANSWER_BYTES
from kubedrill.formats.truth import TRUTH_FILE, load_truth
from kubedrill.scoring.score import Scorer


def main(answer: Path, logs: Path) -> None:
    scorer = Scorer(load_truth(Path(__file__).with_name(TRUTH_FILE)))
    if answer.is_file() and not answer.is_symlink():
        with answer.open("rb") as stream:
            _, result = scorer.score_file(stream.read(ANSWER_BYTES + 1))
    else:
        result = scorer.score([], f"the agent wrote no plain file {answer.name}")
    (logs / "score.json").write_text(result.model_dump_json(indent=2) + "\n", encoding="utf-8")
    (logs / "reward.txt").write_text(f"{result.score!r}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
