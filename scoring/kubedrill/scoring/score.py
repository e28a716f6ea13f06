"""Precision at full recall: 0 if any root is missed, otherwise the share of the answer that is right."""

from collections.abc import Iterable

from kubedrill.formats.entity import Entity
from kubedrill.formats.trial import Score
from kubedrill.formats.truth import Truth


def score(truth: Truth, answer: Iterable[str]) -> Score:
    family = _families(truth)
    roots = {family[root]: str(root) for root in sorted(truth.roots, reverse=True)}

    # Names of one family count once, and so do repeats of a name that the truth does not know.
    named: dict[object, str] = {}
    for name in sorted(answer):
        entity = Entity.parse(name)
        key = family.get(entity, entity) if entity else name.strip()
        named.setdefault(key, name)

    found = sorted(root for key, root in roots.items() if key in named)
    missed = sorted(root for key, root in roots.items() if key not in named)
    wrong = [name for key, name in named.items() if key not in roots]
    return Score(score=0 if missed else len(found) / len(named), found=found, missed=missed, wrong=wrong)


def _families(truth: Truth) -> dict[Entity, frozenset[Entity]]:
    """For each object of the truth, all that stand for it: alias lists merge transitively."""
    family = {group.entity: frozenset([group.entity]) for group in truth.groups}
    for ids in [*truth.aliases, *([group.id] for group in truth.groups)]:
        merged = frozenset().union(*(family[group.entity] for group in truth.groups if group.id in ids))
        family.update(dict.fromkeys(merged, merged))
    return family
