"""Draws a plan from a scenario and a seed. No cluster is involved, so mistakes show before one starts."""

import hashlib
import random
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from kubedrill.cluster.ownership import owned
from kubedrill.formats.documents import Json, suggestion, validate
from kubedrill.formats.entity import KINDS, canonical_kind
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import Change, Plan, Root
from kubedrill.formats.scenario import Edit, Evidence, Scenario
from kubedrill.operator.application import Application, draw_application
from kubedrill.operator.capture.recorder import CLUSTER_WIDE, RECORDED
from kubedrill.operator.templates import fill

# The baseline, the faults and the triggers all draw from these, so that no author or note is a clue.
MANAGERS = ("argocd-controller", "helm", "kubectl-client-side-apply", "kustomize-controller")
CHANGE_CAUSES = (
    "sync from main",
    "pipeline deploy",
    "weekly release",
    "promote from staging",
    "apply reviewed change",
)
_NAME_LETTERS = "bcdfghjklmnpqrstvwxz2456789"  # Prometheus knows our namespaces by these.


@dataclass(frozen=True)
class Draw:
    """All that a scenario and a seed decide."""

    scenario: Scenario
    seed: int
    baseline: list[Change]
    plan: Plan

    @property
    def id(self) -> str:
        identity = f"{version('kubedrill')} {self.seed} {self.scenario.name} {self.plan.model_dump_json()}"
        return hashlib.sha256(identity.encode()).hexdigest()[:12]


def draw(scenario: Scenario, seed: int) -> Draw:
    try:
        return _draw(scenario, seed)
    except BadInput as error:
        raise BadInput(f"scenario {scenario.name} cannot be played: {error}") from error


def baseline_of(scenario: str, seed: int) -> list[Change]:
    """The shop before its fault. A scenario's name is all of it that bears on that."""
    return _open_shop(scenario, seed)[-1]


def _open_shop(scenario: str, seed: int) -> tuple[random.Random, Application, "_Desk", list[Change]]:
    rng = random.Random(f"{scenario}/{seed}")
    namespace = f"shop-{''.join(rng.choices(_NAME_LETTERS, k=6))}"
    application = draw_application(namespace, rng)
    desk = _Desk(namespace, rng)
    return rng, application, desk, [desk.write(None, item) for item in application.objects]


def _draw(scenario: Scenario, seed: int) -> Draw:
    rng, application, desk, baseline = _open_shop(scenario.name, seed)

    draws: Json = {}
    for name, choices in scenario.draw.items():
        options = fill(choices, {"app": application.facts, **draws}, f"draw.{name}")
        if not isinstance(options, list) or not options:
            raise BadInput(
                f"draw.{name} should give a list with something in it to draw, but gave {options!r}"
            )
        draws[name] = rng.choice(options)
    filled = fill(scenario.model_dump(exclude={"draw"}), {"app": application.facts, **draws}, "")
    drawn = validate(Scenario, filled, "with its values filled in, it")

    fault = desk.edit(drawn.fault, "fault")
    triggers = [desk.edit(edit, f"triggers.{index}") for index, edit in enumerate(drawn.triggers)]
    for index, settle in enumerate(drawn.settle):
        desk.existing(f"Deployment/{settle.deployment}", f"settle.{index}")
    plan = Plan(
        namespace=application.facts["namespace"],
        draws=draws,
        summary=drawn.summary,
        repair=drawn.repair,
        roots=[Root(change=fault, evidence=[_spelled(evidence) for evidence in drawn.fault.evidence])],
        triggers=triggers,
        settle=drawn.settle,
        deadlines=drawn.deadlines,
        needs=sorted({"volumes", *drawn.needs}),  # The shop's database has a claim.
    )
    return Draw(scenario, seed, baseline, plan)


class _Desk:
    """Writes changes the way a colleague would, and keeps track of what each object then is."""

    def __init__(self, namespace: str, rng: random.Random) -> None:
        self._namespace = namespace
        self._rng = rng
        self._objects: dict[str, Json] = {}

    def write(self, before: Json | None, after: Json | None) -> Change:
        if after and after["kind"] == "Deployment":
            cause = {"kubernetes.io/change-cause": self._rng.choice(CHANGE_CAUSES)}
            after = merge(after, {"metadata": {"annotations": cause}})
        change = Change(before=before, after=after, manager=self._rng.choice(MANAGERS))
        key = f"{change.entity.kind}/{change.entity.name}"
        if after:
            self._objects[key] = after
        else:
            del self._objects[key]
        return change

    def existing(self, key: str, where: str) -> Json:
        if key not in self._objects:
            raise BadInput(f"{where}: the shop has no {key}.{suggestion(key, self._objects)}")
        return self._objects[key]

    def edit(self, edit: Edit, where: str) -> Change:
        key = _key(edit.object)
        kind, _, name = key.partition("/")
        kinds = (*RECORDED, *CLUSTER_WIDE)
        if kind not in kinds or not name:
            raise BadInput(f"{where}.object should be Kind/name, with a kind out of {', '.join(kinds)}")
        identity = {"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": {"name": name}}
        identity_patch = (
            owned(identity, self._namespace)
            if kind in CLUSTER_WIDE
            else merge(identity, {"metadata": {"namespace": self._namespace}})
        )
        if edit.create is not None:
            if key in self._objects:
                raise BadInput(f"{where}.create: {key} exists already; use patch")
            return self.write(None, merge(edit.create, identity_patch))
        before = self.existing(key, f"{where}.object")
        return self.write(before, None if edit.delete else merge(merge(before, edit.patch), identity_patch))


def merge(base: Any, patch: Any) -> Any:
    """Mappings merge and null removes. Lists of named items merge by name; other lists are replaced."""
    if isinstance(patch, dict):
        base = base if isinstance(base, dict) else {}
        merged = base | {key: merge(base.get(key), value) for key, value in patch.items()}
        return {key: value for key, value in merged.items() if value is not None}
    if _is_named_list(base) and _is_named_list(patch):
        by_name = merge(*({item["name"]: item for item in items} for items in (base, patch)))
        return list(by_name.values())
    return patch


def _is_named_list(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(i, dict) and "name" in i for i in value)


def _key(text: str) -> str:
    kind, slash, name = text.partition("/")
    return f"{canonical_kind(kind)}{slash}{name.strip()}"


def _spelled(evidence: Evidence) -> Evidence:
    names_object = evidence.source in ("objects", "events")
    return (
        evidence.model_copy(update={"about": _key(evidence.about)})
        if evidence.about and names_object
        else evidence
    )
