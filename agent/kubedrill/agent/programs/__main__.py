"""`python3 -m programs NAME [GUESS]`: one built-in agent, on the snapshot in the working folder."""

import json
import sys
from pathlib import Path

from . import triage
from .baselines import BASELINES, commonest_answer
from .reading import Snapshot


def main(agent: str, guess: str = "") -> None:
    snapshot = Snapshot(Path())
    if agent == "triage":
        leads = triage.ranked(snapshot)
        for lead in leads[:10]:
            print(f"{lead.weight:3} {lead.name}: {lead.reasoning} [{lead.evidence}]")
        factors = [
            {"name": one.name, "reasoning": one.reasoning, "evidence": one.evidence} for one in leads[:1]
        ]
    else:
        names = commonest_answer(snapshot, guess) if guess else BASELINES[agent](snapshot)
        print("\n".join(names) or "Nothing in the snapshot fits the rule.")
        factors = [{"name": name, "reasoning": f"A blind guess, by the rule {agent}."} for name in names]
    Path("agent_output.json").write_text(json.dumps({"contributing_factors": factors}, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
