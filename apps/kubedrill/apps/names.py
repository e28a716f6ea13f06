"""The names that one seed gives things. Manifests and scenarios ask for them by role."""

import copy
import random
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count

from kubedrill.formats.documents import Strict, load
from kubedrill.formats.paths import shipped

_SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"  # Prometheus knows our namespaces by these.
# These name objects that have no namespace, so they must differ from every other incident's.
_SHARED_POOLS = ("policy", "priority")
_STANDBYS = 5
_LONGEST_SPARE = 48  # A CronJob's name has 52 letters at most, and a number may follow.


class Pools(Strict):
    namespaces: list[str]
    endings: list[str]
    workloads: dict[str, list[str]]
    belongings: dict[str, list[str]]
    others: dict[str, list[str]]


class SpareWords(Strict):
    synonyms: list[list[str]]
    components: list[str]


@cache
def _spare_words() -> SpareWords:
    return load(SpareWords, shipped("manifests") / "own/names.yaml")


@cache
def _pools() -> Pools:
    return load(Pools, shipped("manifests") / "shop/names.yaml")


def shared_names(namespace: str, role: str) -> list[str]:
    """All that an incident may draw for a role of _SHARED_POOLS."""
    return [f"{namespace}-{name}" for name in _pools().others[role]]


class Names:
    """With `fixed`, each thing is called by its role, as a runbook would spell it."""

    def __init__(
        self, rng: random.Random, *, fixed: bool, standbys: bool = False, stem: str = "shop"
    ) -> None:
        stem = stem if fixed else rng.choice(_pools().namespaces)
        self.namespace = f"{stem}-{''.join(rng.choices(_SUFFIX_LETTERS, k=6))}"
        self._fixed = fixed
        self._standbys = _STANDBYS if standbys else 0
        self._roles: dict[str, str] = {}
        self._shuffled = cache(self._shuffled_choices)

    def __getitem__(self, role: str) -> str:
        """What has no list to draw from keeps its name."""
        name = role if self._fixed else self._shuffled(role)[0]
        self._roles.setdefault(name, role)
        return name

    def admitted(self, roles: Iterable[str]) -> list[str]:
        """What a policy lists for these workloads: with standbys, the names that their spares get too."""
        kin = (name for role in roles for name in (self[role], *self._shuffled(role)[: self._standbys]))
        return sorted(set(kin))

    def role(self, name: str) -> str:
        return self._roles.get(name, name)

    def fresh(self, role: str) -> str:
        """One more name of that sort, which nothing has yet."""
        own = self[role]
        name = next(name for name in self._candidates(role) if name != own and name not in self._roles)
        self._roles[name] = role
        return name

    def fork(self) -> "Names":
        other = copy.copy(self)
        other._roles = dict(self._roles)
        return other

    def _candidates(self, role: str) -> Iterator[str]:
        yield from (choices := self._shuffled(role))
        yield from (f"{choice}-{number}" for number in count(2) for choice in choices)

    def _shuffled_choices(self, role: str) -> list[str]:
        # A spare with the role for its name could not be told from the object that has the role.
        choices = [name for name in self._choices(role) if name != role] or [role]
        return random.Random(f"{self.namespace}/{role}").sample(choices, len(choices))

    def _choices(self, role: str) -> list[str]:
        pools = _pools()
        owner, _, belonging = role.rpartition("-")
        if role in pools.workloads:
            return [stem + ending for stem in pools.workloads[role] for ending in pools.endings]
        if owner in pools.workloads and belonging in pools.belongings:
            return [
                f"{stem}-{word}" for stem in pools.workloads[owner] for word in pools.belongings[belonging]
            ]
        return shared_names(self.namespace, role) if role in _SHARED_POOLS else pools.others.get(role, [])


class KeptNames(Names):
    """Those of a team's application. Only the namespace and what is new get drawn ones."""

    def __init__(self, rng: random.Random, application: str, taken: Iterable[str]) -> None:
        super().__init__(rng, fixed=True, stem=f"{application}-env")  # Prometheus knows them by "env".
        self._roles = {name: name for name in taken}
        self._cast: dict[str, str] = {}

    def cast(self, roles: dict[str, str]) -> None:
        """Has these objects answer to roles of the shop's too."""
        self._cast = {role: name for role, name in roles.items() if role not in self._roles}

    def __getitem__(self, role: str) -> str:
        return self._cast.get(role, role)

    def _choices(self, role: str) -> list[str]:
        if role in _SHARED_POOLS or (role in _pools().others and role not in self._roles):
            return super()._choices(role)
        return [name[:_LONGEST_SPARE].rstrip("-") for name in _kin(role)]


def _kin(name: str) -> list[str]:
    """Names that the same team might have given: one word is swapped for its like, or a part is named."""
    words, known = name.split("-"), _spare_words()
    swapped = [
        "-".join([*words[:place], other, *words[place + 1 :]])
        for place, word in enumerate(words)
        for group in known.synonyms
        if word in group
        for other in group
    ]
    return swapped or [f"{words[0]}-{component}" for component in known.components]
