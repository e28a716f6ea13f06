"""Draws decoys in groups of one kind. Each group is built around a scenario, as a root's own is."""

from dataclasses import dataclass, field
from functools import cache

from kubedrill.apps.application import Unfit
from kubedrill.formats import catalogue
from kubedrill.formats.documents import Strict, load, validate
from kubedrill.formats.entity import KINDS, canonical_kind
from kubedrill.formats.paths import shipped
from kubedrill.formats.plan import Change, Decoy, Recipe
from kubedrill.formats.scenario import Draws, Edit, Scenario
from kubedrill.planning.editor import Editor, key_of
from kubedrill.planning.faults import DrawnFault, draw_fault
from kubedrill.planning.lookalikes import draw_lookalike

# Groups beside the roots' own, changes in a group, and rollouts, of which triggers are some.
_SHAPES = {"normal": (4, 3, 1), "hard": (5, 4, 2)}
_COPIED_FAULT_SHARE = 0.75
_TRIES = 6


class Harmless(Strict):
    draw: Draws = {}
    setup: list[Edit] = []
    change: Edit


class _DecoyFile(Strict):
    rollouts: list[Harmless]
    ordinary: list[Harmless]
    lookalikes: list[Harmless]


@cache
def _decoy_file(name: str) -> _DecoyFile:
    return load(_DecoyFile, shipped("manifests") / name)


@dataclass
class Decoys:
    setup: list[Change] = field(default_factory=list)
    rollouts: list[Decoy] = field(default_factory=list)
    groups: list[list[Decoy]] = field(default_factory=list)  # Those of the roots come first.

    def all(self) -> list[Decoy]:
        return [*self.rollouts, *(decoy for group in self.groups for decoy in group)]


def draw_decoys(
    faults: list[DrawnFault], scenarios: list[Scenario], sound: Editor, recipe: Recipe, *, latent: bool
) -> Decoys:
    """`scenarios` are the faults' own, and `sound` is the editor before any of them."""
    if recipe.difficulty == "easy":
        return Decoys()
    groups, size, rollouts = _SHAPES[recipe.difficulty]
    drawer = _Drawer(faults, sound)
    for _ in range(rollouts - len(faults[0].triggers)):
        if decoy := drawer.written(drawer.listed.rollouts, "Deployment", lookalike=False, starts_pods=True):
            drawer.drawn.rollouts.append(decoy)

    kinds = [fault.root.change.entity.kind for fault in faults]
    for index, (scenario, rooted) in enumerate(zip(scenarios, kinds, strict=True)):
        # A latent root is not in the window, where its group would be one short.
        drawer.group(scenario, rooted, size if latent and not index else size - 1)
    for scenario in _by_family(catalogue.scenarios_of(recipe.catalogue), sound):
        kind = _root_kind(scenario, sound) if groups else None
        if kind and kind not in kinds and (recipe.cluster_decoys or KINDS[kind].namespaced):
            kinds.append(kind)
            drawer.group(scenario, kind, size)
            groups -= 1
    return drawer.drawn


def kind_of(edit: Edit) -> str:
    return canonical_kind(edit.object.partition("/")[0])


def _root_kind(scenario: Scenario, sound: Editor) -> str | None:
    """None if the scenario does not fit."""
    if sound.application.fits_every_scenario:
        return kind_of(scenario.fault)
    try:
        return draw_fault(scenario, sound).root.change.entity.kind
    except Unfit:
        return None


def _by_family(pool: list[Scenario], editor: Editor) -> list[Scenario]:
    """The pool, shuffled so that a scenario comes early as often as a balanced set has it as a root."""
    families = [scenario.family for scenario in pool]
    return sorted(pool, key=lambda scenario: editor.rng.expovariate(1 / families.count(scenario.family)))


class _Drawer:
    def __init__(self, faults: list[DrawnFault], sound: Editor) -> None:
        self.drawn = Decoys()
        self.listed = _decoy_file(sound.instance.decoys)
        self._faults = faults
        self._sound = sound
        self._editor = faults[-1].editor.fork()
        self._touched = {key for fault in faults for key in fault.touched}

    def group(self, scenario: Scenario, kind: str, size: int) -> None:
        """One ordinary change, where there is an object left for it, and look-alikes."""
        members = [self.written(self.listed.ordinary, kind, lookalike=False)]
        for _ in range(size + _TRIES):
            if len(list(filter(None, members))) < size:
                copied = (
                    self._lookalike(scenario) if self._editor.rng.random() < _COPIED_FAULT_SHARE else None
                )
                members.append(copied or self.written(self.listed.lookalikes, kind, lookalike=True))
        self.drawn.groups.append(list(filter(None, members)))

    def written(
        self, entries: list[Harmless], kind: str, *, lookalike: bool, starts_pods: bool = False
    ) -> Decoy | None:
        """One from the decoy file, to an object that nothing else changes."""
        fitting = [entry for entry in entries if kind_of(entry.change) == kind]
        for entry in self._editor.rng.choices(fitting, k=_TRIES) if fitting else ():
            # A fault may have deleted what the entry reads, so it is filled in from the sound shop.
            reader, editor = self._sound.fork(), self._editor.fork()
            reader.names = editor.names
            try:
                _, filled = reader.filled(entry.draw, entry.model_dump(exclude={"draw"}))
            except Unfit:
                continue
            drawn = validate(Harmless, filled, "a decoy")
            key = editor.key(drawn.change.object)
            if key in self._touched or not (key in editor.objects or drawn.setup or drawn.change.create):
                continue
            if starts_pods and any(fault.hinders(editor.objects[key]) for fault in self._faults):
                continue
            self.drawn.setup += [editor.edit(edit, "a decoy's setup", setup=True) for edit in drawn.setup]
            self._editor = editor
            return self._noted(editor.edit(drawn.change, "a decoy"), lookalike)
        return None

    def _lookalike(self, scenario: Scenario) -> Decoy | None:
        if not (versions := draw_lookalike(scenario, self._sound, self._editor)):
            return None
        before, after = versions
        if before:
            self.drawn.setup.append(self._editor.write(None, before))
            before = self.drawn.setup[-1].after
        return self._noted(self._editor.write(before, after), lookalike=True)

    def _noted(self, change: Change, lookalike: bool) -> Decoy:
        self._touched.add(key_of(change))
        return Decoy(change=change, lookalike=lookalike)
