"""Precision at full recall: 0 if any root is missed, otherwise the share of the answer that is right.

A control has no root. An answer that names nothing scores 1 there, and no answer at all scores 0.
"""

from collections.abc import Iterable
from functools import cached_property

from kubedrill.formats.answer import ANSWER_FILE, parse_answer
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import BadInput
from kubedrill.formats.overview import Inventory
from kubedrill.formats.trial import AnswerRole, Score, Verdict
from kubedrill.formats.truth import Truth
from kubedrill.scoring.matching import Matcher, Target, parse_name


class Scorer:
    """The inventory changes no score. It only tells what kind of mistake a wrong name is."""

    def __init__(self, truth: Truth, inventory: Inventory | None = None) -> None:
        if truth.withheld:
            raise BadInput("that incident was packed without its truth, so only its owner can score it")
        self._matcher = Matcher(truth)
        self._inventory = inventory
        suffering = [alert.group_id for alert in truth.alerts]
        suffering += [end for step in truth.propagations for end in (step.source, step.target)]
        self._symptoms = {self._matcher.family.get(group) for group in suffering if group}
        self._judged: dict[str, tuple[object, Verdict]] = {}

    @property
    def roots(self) -> list[str]:
        return sorted(self._matcher.roots.values())

    def score(self, answer: Iterable[str], reason: str | None = None) -> Score:
        # Names of one family count once, and so do repeats of a name that the truth does not know.
        named: dict[object, Verdict] = {}
        for name in sorted(answer):
            if name not in self._judged:
                self._judged[name] = self._judge(name)
            named.setdefault(*self._judged[name])
        roots = self._matcher.roots
        found = sorted(root for family, root in roots.items() if family in named)
        missed = sorted(root for family, root in roots.items() if family not in named)
        return Score(
            score=0 if missed else len(found) / len(named) if named else not reason,
            found=found,
            missed=missed,
            wrong=[verdict.name for verdict in named.values() if verdict.role != "root"],
            reason=reason,
            verdicts=list(named.values()),
            warnings=self._matcher.warnings,
        )

    def score_file(self, content: bytes, source: object = ANSWER_FILE) -> tuple[list[str], Score]:
        """The names in an agent's answer, and their score. One that cannot be read scores 0."""
        try:
            names = parse_answer(content, source)
        except BadInput as error:
            return [], self.score([], str(error))
        return names, self.score(names)

    def score_answer(self, answer: bytes | str) -> tuple[list[str], Score]:
        """Of a file's content, or of the reason why there is none."""
        return ([], self.score([], answer)) if isinstance(answer, str) else self.score_file(answer)

    def _judge(self, name: str) -> tuple[object, Verdict]:
        entity = parse_name(name)
        if not entity:
            return name.strip().lower(), Verdict(name=name, role="malformed")
        target = self._matcher.match(entity)
        key = self._matcher.family[target.id] if target else entity
        return key, Verdict(name=name, role=self._role(entity, target), matched=target and target.label)

    def _role(self, entity: Entity, target: Target | None) -> AnswerRole:
        family = target and self._matcher.family[target.id]
        if family in self._matcher.roots:
            return "root"
        if family and family in self._symptoms:
            return "symptom"
        if not self._inventory:
            return "bystander" if target else "unlisted"
        if (family or entity) in self._changed:
            return "decoy"
        return "bystander" if target or entity in map(parse_name, self._inventory.objects) else "absent"

    @cached_property
    def _changed(self) -> set[object]:
        """A changed workload's Pods are decoys with it."""
        assert self._inventory
        entities = [entity for name in self._inventory.changed if (entity := parse_name(name))]
        targets = [target for entity in entities if (target := self._matcher.match(entity))]
        return {*entities, *(self._matcher.family[target.id] for target in targets)}
