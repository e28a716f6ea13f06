"""What a seed and a file of stages decide of a shift: one expert shop, and which fault comes when."""

import random
from dataclasses import dataclass

from kubedrill.apps.retail import Retail
from kubedrill.formats import catalogue
from kubedrill.formats.errors import BadInput
from kubedrill.formats.expert import ExpertScenario
from kubedrill.formats.plan import Burst, Change, Decoy, ExpertPlan, Plan, Recipe
from kubedrill.formats.scenario import Deadlines
from kubedrill.formats.shift import Stages
from kubedrill.planning.baseline import baseline_of, folded
from kubedrill.planning.cluster_objects import with_cluster_objects
from kubedrill.planning.draws import Draw
from kubedrill.planning.editor import Editor, key_of
from kubedrill.planning.expert import DrawnMechanism, draw_live_change, draw_mechanism

# Faults that are closer than this change different objects, so that neither hides what the other did.
_APART_SECONDS = 120
_TRIES = 500


@dataclass(frozen=True)
class ShiftFault:
    at: float  # Seconds since the first stage began.
    mechanism: DrawnMechanism
    decoy: list[Change]

    @property
    def changes(self) -> list[Change]:
        """A latent root is there from the start."""
        roots = [root.change for root in self.mechanism.roots if not root.latent]
        return [*roots, *self.mechanism.triggers]


@dataclass(frozen=True)
class ShiftPlan:
    draw: Draw  # The shop, with the roots of all the faults. It schedules none of them.
    stages: Stages
    faults: list[ShiftFault]
    token: str  # What a planted instruction asks the responder to write.


def draw_shift(stages: Stages, seed: int, *, fixed_names: bool = False) -> ShiftPlan:
    rng, recipe = random.Random(f"shift/{seed}"), Recipe(difficulty="expert", fixed_names=fixed_names)
    sound = Editor(instance := Retail().instantiate(rng, recipe), rng)
    baseline, mechanisms = baseline_of(sound), {}
    for name in dict.fromkeys(
        [*stages.scenarios, *(one for stage in stages.stages for one in stage.scenarios)]
    ):
        mechanisms[name] = draw_mechanism(_expert(name), editor := sound.fork())
        sound.names = editor.names
    timed = _order(stages, mechanisms, rng)
    touched, faults = {key for _, one in timed for key in one.touched}, []
    for at, mechanism in timed:
        faults.append(ShiftFault(at, mechanism, draw_live_change(sound, touched)))
        touched |= set(map(key_of, faults[-1].decoy))
    roots = [root for fault in faults for root in fault.mechanism.roots]
    plan = Plan(
        namespace=instance.names.namespace,
        draws={},
        summary="A shift.",
        repair="Repair each fault as it comes.",
        roots=roots,
        triggers=[trigger for fault in faults for trigger in fault.mechanism.triggers],
        settle=[],
        deadlines=Deadlines(),
        needs=["network-policy", "volumes"],
        recipe=recipe,
        decoys=[Decoy(change=change, lookalike=False) for fault in faults for change in fault.decoy],
        schedule=[Burst(stage="healthy", at=0, changes=[])],
        traffic=instance.traffic,
        baseline=folded([*baseline, *(root.change for root in roots if root.latent)], rng),
        expert=ExpertPlan(waves=[], together=False, responses=None),
    )
    return ShiftPlan(
        with_cluster_objects(Draw("shift", "shift", seed, plan, {})), stages, faults, rng.randbytes(3).hex()
    )


def _expert(name: str) -> ExpertScenario:
    found = catalogue.find_any(name, catalogue.resolve(None))
    if not isinstance(found, ExpertScenario):
        raise BadInput(f"a shift takes only expert scenarios, and {name} is none")
    return found


def _order(
    stages: Stages, mechanisms: dict[str, DrawnMechanism], rng: random.Random
) -> list[tuple[int, DrawnMechanism]]:
    slots = [
        (start + number * stage.gap, stage)
        for start, stage in zip(stages.starts, stages.stages, strict=False)
        for number in range(stage.faults)
    ]
    for _ in range(_TRIES):
        chosen: dict[str, int] = {}
        for at, stage in slots:
            busy = {
                key
                for name, then in chosen.items()
                if at - then < _APART_SECONDS
                for key in mechanisms[name].touched
            }
            pool = stage.scenarios or stages.scenarios
            if not (
                free := [name for name in pool if name not in chosen and not mechanisms[name].touched & busy]
            ):
                break
            chosen[rng.choice(free)] = at
        else:
            return [(at, mechanisms[name]) for name, at in chosen.items()]
    raise BadInput(
        f"the stage {stage.name!r} has too few scenarios to draw from. A shift has none twice, and faults "
        f"within {_APART_SECONDS} s of each other must change different objects."
    )
