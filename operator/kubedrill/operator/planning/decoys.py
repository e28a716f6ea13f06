"""Draws decoys in groups of one kind. Each group is built around a scenario, as a root's own is."""

from dataclasses import dataclass, field
from functools import cache

from kubedrill.formats.documents import Strict, load, validate
from kubedrill.formats.entity import KINDS, canonical_kind
from kubedrill.formats.paths import shipped
from kubedrill.formats.plan import Change, Decoy, Recipe
from kubedrill.formats.scenario import Draws, Edit, Scenario, catalogue
from kubedrill.operator.planning.application import Unfit
from kubedrill.operator.planning.desk import Desk, key_of
from kubedrill.operator.planning.faults import Fault, draw_fault
from kubedrill.operator.planning.twins import twin

# Groups beside the roots' own, changes in a group, and rollouts, of which triggers are some.
_SHAPES = {"normal": (4, 3, 1), "hard": (5, 4, 2)}
_TWIN_SHARE = 0.75
_TRIES = 6


class Harmless(Strict):
    draw: Draws = {}
    setup: list[Edit] = []
    change: Edit


class _Book(Strict):
    rollouts: list[Harmless]
    ordinary: list[Harmless]
    lookalikes: list[Harmless]


@cache
def _book(name: str) -> _Book:
    return load(_Book, shipped("manifests") / name)


@dataclass
class Decoys:
    setup: list[Change] = field(default_factory=list)
    rollouts: list[Decoy] = field(default_factory=list)
    groups: list[list[Decoy]] = field(default_factory=list)  # Those of the roots come first.

    def all(self) -> list[Decoy]:
        return [*self.rollouts, *(decoy for group in self.groups for decoy in group)]


def draw_decoys(
    faults: list[Fault], scenarios: list[Scenario], sound: Desk, recipe: Recipe, *, latent: bool
) -> Decoys:
    """`scenarios` are the faults' own, and `sound` is the desk before any of them."""
    if recipe.difficulty == "easy":
        return Decoys()
    groups, size, rollouts = _SHAPES[recipe.difficulty]
    drawer = _Drawer(faults, sound)
    for _ in range(rollouts - len(faults[0].triggers)):
        if decoy := drawer.written(drawer.book.rollouts, "Deployment", lookalike=False, starts_pods=True):
            drawer.drawn.rollouts.append(decoy)

    def allowed(scenario: Scenario) -> bool:
        return recipe.cluster_decoys or KINDS[kind_of(scenario.fault)].namespaced

    kinds = {kind_of(scenario.fault) for scenario in scenarios}
    for index, scenario in enumerate(scenarios):
        # A latent root is not in the window, where its group would be one short.
        drawer.group(scenario, size if latent and not index else size - 1)
    for scenario in filter(allowed, _by_family(sound)):
        if kind_of(scenario.fault) not in kinds and groups and _fits(scenario, sound):
            kinds.add(kind_of(scenario.fault))
            drawer.group(scenario, size)
            groups -= 1
    return drawer.drawn


def kind_of(edit: Edit) -> str:
    return canonical_kind(edit.object.partition("/")[0])


def _fits(scenario: Scenario, sound: Desk) -> bool:
    """All of the catalogue fits the shop."""
    try:
        return not sound.application.own or bool(draw_fault(scenario, sound))
    except Unfit:
        return False


def _by_family(desk: Desk) -> list[Scenario]:
    """The catalogue, shuffled so that a scenario comes early as often as a balanced set has it as a root."""
    families = [scenario.family for scenario in catalogue()]
    return sorted(catalogue(), key=lambda scenario: desk.rng.expovariate(1 / families.count(scenario.family)))


class _Drawer:
    def __init__(self, faults: list[Fault], sound: Desk) -> None:
        self.drawn = Decoys()
        self.book = _book(sound.application.decoys)
        self._faults = faults
        self._sound = sound
        self._desk = faults[-1].desk.fork()
        self._touched = {key for fault in faults for key in fault.touched}

    def group(self, scenario: Scenario, size: int) -> None:
        """One ordinary change, where there is an object left for it, and look-alikes."""
        kind = kind_of(scenario.fault)
        members = [self.written(self.book.ordinary, kind, lookalike=False)]
        for _ in range(size + _TRIES):
            if len(list(filter(None, members))) < size:
                copied = self._twin(scenario) if self._desk.rng.random() < _TWIN_SHARE else None
                members.append(copied or self.written(self.book.lookalikes, kind, lookalike=True))
        self.drawn.groups.append(list(filter(None, members)))

    def written(
        self, entries: list[Harmless], kind: str, *, lookalike: bool, starts_pods: bool = False
    ) -> Decoy | None:
        """One of the book's, to an object that nothing else changes."""
        fitting = [entry for entry in entries if kind_of(entry.change) == kind]
        for entry in self._desk.rng.choices(fitting, k=_TRIES) if fitting else ():
            # A fault may have deleted what the entry reads, so it is filled in from the sound shop.
            reader, desk = self._sound.fork(), self._desk.fork()
            reader.names = desk.names
            try:
                _, filled = reader.filled(entry.draw, entry.model_dump(exclude={"draw"}))
            except Unfit:
                continue
            drawn = validate(Harmless, filled, "a decoy")
            key = desk.key(drawn.change.object)
            if key in self._touched or not (key in desk.objects or drawn.setup or drawn.change.create):
                continue
            if starts_pods and any(fault.hinders(desk.objects[key]) for fault in self._faults):
                continue
            self.drawn.setup += [desk.edit(edit, "a decoy's setup") for edit in drawn.setup]
            self._desk = desk
            return self._noted(desk.edit(drawn.change, "a decoy"), lookalike)
        return None

    def _twin(self, scenario: Scenario) -> Decoy | None:
        if not (versions := twin(scenario, self._sound, self._desk)):
            return None
        before, after = versions
        if before:
            self.drawn.setup.append(self._desk.write(None, before))
            before = self.drawn.setup[-1].after
        return self._noted(self._desk.write(before, after), lookalike=True)

    def _noted(self, change: Change, lookalike: bool) -> Decoy:
        self._touched.add(key_of(change))
        return Decoy(change=change, lookalike=lookalike)
