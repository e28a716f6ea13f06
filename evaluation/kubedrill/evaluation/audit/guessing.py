"""How well guessing does on the incidents of one difficulty, beside the limits that a fair set keeps to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from kubedrill.agent.programs import triage
from kubedrill.agent.programs.baselines import BASELINES, COMMONEST_ANSWER, commonest_answer
from kubedrill.agent.programs.reading import Snapshot
from kubedrill.formats.audit import DifficultyAudit, Figure
from kubedrill.formats.saved import SavedIncident
from kubedrill.scoring.score import Scorer


class _Bar(NamedTuple):
    score: float
    incidents: int  # In a smaller set, chance alone could pass a limit.


_BARS = {"normal": _Bar(0.25, 100), "hard": _Bar(0.15, 50), "expert": _Bar(0.25, 50)}
_ANY_GUESS = "Deployment/gateway"  # For a set that holds only controls.
_MOST_OF_ONE_KIND = 0.4
_MOST_EXPOSED = 0.2


@dataclass(frozen=True)
class Guessed:
    scores: dict[str, float]
    kinds: set[str]
    exposed: bool


def commonest_root(incidents: Sequence[SavedIncident]) -> str:
    """As Kind/name. One name scores nothing where there are several roots, so those only break ties."""
    roots = [[root.split("/", 1)[1] for root in Scorer(incident.truth).roots] for incident in incidents]
    alone = Counter(names[0] for names in roots if len(names) == 1)
    anywhere = Counter(name for names in roots for name in names)
    return min(anywhere, key=lambda name: (-alone[name], -anywhere[name], name), default=_ANY_GUESS)


def guessed(incident: SavedIncident, snapshot: Snapshot, commonest: str) -> Guessed:
    scorer = Scorer(incident.truth)
    answers = {name: baseline(snapshot) for name, baseline in BASELINES.items()}
    answers[COMMONEST_ANSWER] = commonest_answer(snapshot, commonest)
    answers["triage"] = [lead.name for lead in triage.ranked(snapshot)[:1]]

    obvious = [history.name for name, history in snapshot.workloads.items() if name in snapshot.alerting]
    ailing = {snapshot.owner(pod.name) for pod in snapshot.unhealthy_pods}
    obvious += ailing if len(ailing) == 1 else []
    plan = incident.record.plan if incident.record else None
    # No guess scores without the root that paged, so the kind of a quiet one beside it gives nothing away.
    quiet = {str(root.change.entity) for root in plan.roots if root.quiet} if plan else set()
    return Guessed(
        scores={name: scorer.score(answer).score for name, answer in answers.items()},
        kinds={root.split("/")[1] for root in scorer.roots if root not in quiet},
        exposed=bool(scorer.score(obvious).found),
    )


def summarised(difficulty: str, results: Sequence[Guessed], commonest: str) -> DifficultyAudit:
    bar, count = _BARS.get(difficulty), len(results)
    kinds = Counter(kind for result in results for kind in result.kinds)
    kind = min(kinds, key=lambda name: (-kinds[name], name), default="none")

    def mean(agent: str) -> float:
        return fmean(result.scores[agent] for result in results)

    return DifficultyAudit(
        name=difficulty,
        incidents=count,
        enforced_from=bar.incidents if bar else None,
        baselines={name: Figure(value=mean(name), limit=bar.score if bar else None) for name in BASELINES},
        triage=mean("triage"),
        commonest_answer=commonest,
        commonest_root_kind=kind,
        root_kind_share=Figure(value=kinds[kind] / count, limit=_MOST_OF_ONE_KIND),
        exposed_share=Figure(value=fmean(result.exposed for result in results), limit=_MOST_EXPOSED),
    )
