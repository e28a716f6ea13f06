"""Which group of a truth a name stands for. ITBench-AA asks a language model; these are rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kubedrill.formats.entity import CLUSTER, KINDS, Entity, canonical_kind
from kubedrill.formats.truth import Group, Truth
from kubedrill.scoring.filters import Allowance, Filter, compiled

_LONGEST_NAME = 253
_OTHER_SHORT_NAMES = {
    "ep": "endpoints",
    "ing": "ingress",
    "rc": "replicationcontroller",
}
_OWNERS = {
    "Pod": ("ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Job"),
    "ReplicaSet": ("Deployment",),
}
# What controllers add to an owner's name has a digit or no vowel, which a word such as "proxy" does not.
_GENERATED = r"(?:(?=[a-z]*\d)[a-z\d]{%s}|[b-df-hj-np-tv-xz]{5,10})"
_SUFFIXES = (re.compile(rf"-{_GENERATED % '1,10'}$"), re.compile(rf"-{_GENERATED % '5,10'}-[a-z\d]+$"))
_OPEN_END = re.compile(r"(?:-?\.[*+]|\\b|\$)+(?=\||$)")


class Target(NamedTuple):
    """A group, as it is matched. It has an exact name or a pattern."""

    id: str
    kind: str
    namespace: str | None
    name: str | None
    pattern: Filter | None
    label: str
    is_root: bool
    stem: str  # The first word of its name, which its owners and Pods share.


class Matcher:
    def __init__(self, truth: Truth) -> None:
        self.warnings: list[str] = []
        self._allowance = Allowance()
        self.targets = [self._target(group) for group in truth.groups]
        self.family = _families(self.targets, truth.aliases)
        self.roots = {
            self.family[target.id]: target.label
            for target in sorted(self.targets, key=lambda target: target.label, reverse=True)
            if target.is_root
        }
        # Where the truth lists a workload's Pods by name, no other name is one of them.
        listed = {self.family[t.id] for t in self.targets if t.name and t.kind == "Pod"}
        self._closed = {family for family in listed if len(family) > 1}
        if truth.schema_version == 2 and len(self.roots) > 1:
            self.warnings.append(
                "this v2 truth lists several entities, and all count as roots, though one may be a victim"
            )

    def match(self, entity: Entity) -> Target | None:
        """The exact kind wins, then the exact name, then a root."""
        stem = entity.name.partition("-")[0]
        with self._allowance.spending():
            fitting = [t for t in self.targets if (t.pattern or t.stem == stem) and self._fits(entity, t)]
        return max(
            fitting,
            key=lambda t: (
                _same_kind(entity.kind, t.kind),
                t.name == entity.name,
                self.family[t.id] in self.roots,
            ),
            default=None,
        )

    def _fits(self, entity: Entity, target: Target) -> bool:
        if target.namespace not in (None, entity.namespace) or len(entity.name) > _LONGEST_NAME:
            return False
        names = list(_own_and_owners(entity.kind, entity.name))
        if _same_kind(entity.kind, target.kind):
            names = names if target.pattern else [entity.name]
        elif self.family[target.id] in self._closed:
            return False
        elif _owns(entity.kind, target.kind):
            if target.name:
                return entity.name in _own_and_owners(target.kind, target.name)
            names.append(f"{entity.name}-5d8f7c9b64-x2k7q")  # As its Pods would be named.
        elif not _owns(target.kind, entity.kind):
            return False
        return any(name == target.name or (target.pattern and target.pattern(name)) for name in names)

    def _target(self, group: Group) -> Target:
        kind = canonical_kind(group.kind)
        namespaced = KINDS[kind].namespaced if kind in KINDS else True
        namespace = group.namespace.lower() if group.namespace and namespaced else None
        name = group.name and group.name.lower()
        with self._allowance.spending():
            pattern = _pattern(kind, group.filter)
        if not name and not pattern:
            words = "-?".join(map(re.escape, kind.lower()))
            name = re.sub(rf"(-{words})?(-\d+)?$", "", group.id.lower())
            lack = f"the filter {', '.join(group.filter)}, which is no regular expression that can be used"
            self.warnings.append(
                f"group {group.id} has {lack if group.filter else 'no name or filter'}: it is read as {name}"
            )
        shown = name or "|".join(_OPEN_END.sub("", one) or one for one in group.filter)
        label = (
            f"{namespace or ('*' if namespaced else CLUSTER)}/{kind if kind in KINDS else group.kind}/{shown}"
        )
        stem = (name or "").partition("-")[0]
        return Target(group.id, kind, namespace, name, pattern, label, group.root_cause, stem)


def parse_name(text: str) -> Entity | None:
    """Also takes a kind with its API group, as kubectl prints it."""
    entity = Entity.parse(text)
    if not entity:
        return None
    kind = canonical_kind(entity.kind.partition(".")[0])
    return Entity(entity.namespace, _OTHER_SHORT_NAMES.get(kind, kind), entity.name)


def _pattern(kind: str, filters: list[str]) -> Filter | None:
    """`x-.*` and `x\\b` mean the workload x, so their open end may not take in a neighbour, x-proxy."""
    if not filters:
        return None
    stems = "|".join(f"(?:{_OPEN_END.sub('', one) or '.*'})" for one in filters)
    ending = "-.*" if kind == "schedule" or kind.endswith("chaos") else r"-v\d+"
    return compiled(f"(?:{stems})(?:{ending})?")


def _own_and_owners(kind: str, name: str) -> Iterator[str]:
    yield name
    if kind in _OWNERS or kind.endswith("chaos"):
        yield from (suffix.sub("", name) for suffix in _SUFFIXES)


def _owns(owner: str, owned: str) -> bool:
    return owner in _OWNERS.get(owned, ()) or (owner in ("schedule", "schedules") and owned.endswith("chaos"))


def _same_kind(spelled: str, kind: str) -> bool:
    """Known kinds are canonical already. The plurals of others are guessed."""
    return spelled in (kind, f"{kind}s", f"{kind}es", f"{kind.removesuffix('y')}ies")


def _families(targets: list[Target], aliases: list[list[str]]) -> dict[str, frozenset[str]]:
    """For each id, all that stand for it. Groups of one label are one, and alias lists merge transitively."""
    family = {target.id: frozenset([target.id]) for target in targets}
    namesakes: dict[str, list[str]] = {}
    for target in targets:
        namesakes.setdefault(target.label.lower(), []).append(target.id)
    for ids in [*aliases, *(ids for ids in namesakes.values() if len(ids) > 1)]:
        merged = frozenset[str]().union(*(family[one] for one in ids if one in family))
        family.update(dict.fromkeys(merged, merged))
    return family
