"""Generates an incident, scores an agent on it, and drills a runbook. Results go to the folder named."""

import sys
from pathlib import Path

from kubedrill import api

out = Path(sys.argv[1])
runbook = Path(__file__).parents[1] / "runbooks/quota-exhaustion.md"
plan = {"scenarios": "quota-exhaustion", "seed": 7, "difficulty": "easy", "progress": print}

api.generate(**plan, out=out / "set").raise_for_failure()
evaluated = api.evaluate(out / "set", agent="triage", repeats=1, out=out / "triage")
drilled = api.drill(**plan, runbook=runbook, out=out / "runbook")

for outcome in (*evaluated.outcomes, *drilled.outcomes):
    print("result:", outcome.trial.agent, outcome.trial.result.score)
