"""Turns edits into changes as a colleague would make them. Faults and decoys all go this one way."""

import copy
import random
from functools import partial
from typing import Any

from kubedrill.apps import certificates
from kubedrill.apps.application import Instance, Unfit, password
from kubedrill.cluster.helm import MANAGER, release_of
from kubedrill.cluster.ownership import owned
from kubedrill.formats.documents import Json, suggestion
from kubedrill.formats.entity import CLUSTER_WIDE, KINDS, NAMESPACED, Entity, canonical_kind
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Change
from kubedrill.formats.platform import PLATFORM, SYSTEM, WORKER
from kubedrill.formats.scenario import Draws, Edit
from kubedrill.planning.templates import fill

# The baseline, the faults, the triggers and the decoys all draw from these, so no author or note is a clue.
MANAGERS = ("argocd-controller", "helm", "kubectl-client-side-apply", "kustomize-controller")
CHANGE_CAUSE = "kubernetes.io/change-cause"
CHANGE_CAUSES = (
    "sync from main",
    "pipeline deploy",
    "weekly release",
    "promote from staging",
    "apply reviewed change",
)
_EDITABLE = (*NAMESPACED, *CLUSTER_WIDE, "Namespace")


class Editor:
    """Keeps track of what each object is after the changes so far. A fork tries changes out."""

    def __init__(self, instance: Instance, rng: random.Random) -> None:
        self.instance = instance
        self.application = instance.application
        self.names = instance.names
        self.rng = rng
        self.objects: dict[str, Json] = {}

    def fork(self) -> "Editor":
        other = copy.copy(self)
        other.names, other.objects = self.names.fork(), dict(self.objects)
        return other

    def functions(self) -> Json:
        """What expressions know, beside the picks."""
        return self.instance.functions | {
            "app": self.instance.facts,
            "named": lambda role: self.names[role],
            "fresh": self.names.fresh,
            "current": lambda key: self.existing(self.key(key), "current"),
            "password": partial(password, self.rng),
            "authority": partial(certificates.authority, self.names.namespace),
            "certificate": partial(certificates.certificate, self.names.namespace),
        }

    def filled(self, choices: Draws, document: Json, wants: str | None = None) -> tuple[Json, Json]:
        """What was picked of the choices, and the document with its expressions worked out."""
        draws: Json = {}
        known = self.functions()
        for name, listed in choices.items():
            options = fill(listed, known | draws, f"draw.{name}")
            if options == []:
                lack = f"no {wants}" if wants else f"nothing to draw as the scenario's {name}"
                raise Unfit(f"{self.application.title} has {lack}")
            if not isinstance(options, list):
                raise BadInput(
                    f"draw.{name} should give a list with something in it to draw, but gave {options!r}"
                )
            draws[name] = self.rng.choice(options)
        return draws, fill(document, known | draws, "")

    def key(self, text: str) -> str:
        """`Kind/name` as this seed spells it.

        The name may be given by its role, and a Deployment stands for a StatefulSet of that name.
        """
        kind, slash, name = text.partition("/")
        key = f"{canonical_kind(kind)}{slash}{self.names[name.strip()]}"
        stateful = key.replace("Deployment/", "StatefulSet/")
        return stateful if stateful in self.objects and key not in self.objects else key

    def existing(self, key: str, where: str) -> Json:
        if key not in self.objects:
            roles = [f"{item['kind']}/{self.names.role(_name(item))}" for item in self.objects.values()]
            kind, title = key.partition("/")[0], self.application.title
            if kind in KINDS and not any(role.startswith(f"{kind}/") for role in roles):
                raise Unfit(f"{title} has no {kind}")
            raise Unfit(f"{where}: {title} has no {key}.{suggestion(key, roles)}")
        return self.objects[key]

    def write(self, before: Json | None, after: Json | None) -> Change:
        if after and after["kind"] == "Deployment":
            cause = {CHANGE_CAUSE: self.rng.choice(CHANGE_CAUSES)}
            after = merge(after, {"metadata": {"annotations": cause}})
        manager = MANAGER if release_of(after or before or {}) else self.rng.choice(MANAGERS)
        change = Change(before=before, after=after, manager=manager)
        if after:
            self.objects[key_of(change)] = after
        else:
            self.objects.pop(key_of(change))
        return change

    def edit(self, edit: Edit, where: str, *, setup: bool = False) -> Change:
        key, namespace = self.key(edit.object), self.names.namespace
        kind, _, name = key.partition("/")
        on_platform = key in self.objects and Entity.of(self.objects[key]) in PLATFORM
        if on_platform and (edit.delete or setup):
            raise BadInput(f"{where}: {key} is the platform's, so it is neither deleted nor part of a setup")
        if kind == "Node" and not on_platform:
            raise BadInput(f"{where}.object: only Node/{WORKER.name} can be edited, with `needs: [platform]`")
        if not on_platform and (kind not in _EDITABLE or not name):
            raise BadInput(
                f"{where}.object should be Kind/name, with a kind out of {', '.join(_EDITABLE)}."
                + suggestion(kind.title(), _EDITABLE)
            )
        identity: Json = {"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": {"name": name}}
        if KINDS[kind].namespaced:
            identity["metadata"]["namespace"] = SYSTEM if on_platform else namespace
        elif not on_platform:
            identity = owned(identity, namespace)
        if edit.create is not None:
            if key in self.objects or kind == "Namespace":
                raise BadInput(f"{where}.create: {key} exists already; use patch")
            if isinstance(edit.create, str):
                raise BadInput(f"{where}.create should be a mapping, or an expression that gives one")
            return self.write(None, merge(merge(self._blueprint(edit, name, where), edit.create), identity))
        before = self.existing(key, f"{where}.object")
        patch = self._rollout(edit, before, where) if edit.rollout else edit.patch
        if isinstance(patch, str):
            raise BadInput(f"{where}.patch should be a mapping, or an expression that gives one")
        return self.write(before, None if edit.delete else merge(merge(before, patch), identity))

    def _blueprint(self, edit: Edit, name: str, where: str) -> Json:
        blueprints = self.instance.blueprints
        if not edit.like:
            return {}
        if edit.like not in blueprints and not self.application.fits_every_scenario:
            raise Unfit(f"only the shop has the blueprint {edit.like}")
        if edit.like not in blueprints:
            raise BadInput(f"{where}.like: there is no {edit.like}.{suggestion(edit.like, blueprints)}")
        labels = {"app": name}
        template = {"template": {"metadata": {"labels": labels}}}
        spec = {
            "job": template,
            "cronjob": {"jobTemplate": {"spec": template}},
            "daemon": template | {"selector": {"matchLabels": labels}},
        }[edit.like.rpartition("-")[2]]
        return dict(merge(blueprints[edit.like], {"metadata": {"labels": labels}, "spec": spec}))

    def _rollout(self, edit: Edit, deployment: Json, where: str) -> Json:
        service = self.instance.facts["service"].get(self.names.role(_name(deployment)))
        rolls = deployment["kind"] in ("Deployment", "StatefulSet")
        if not rolls or (edit.rollout == "release" and not service):
            raise BadInput(
                f"{where}.rollout: only a Deployment or a StatefulSet restarts, "
                "and only a service has releases"
            )
        if edit.rollout == "restart" or not service["next_image"]:
            template: Json = {"metadata": {"annotations": {"checksum/config": self.rng.randbytes(8).hex()}}}
        else:
            template = {
                "spec": {"containers": [{"name": service["container"], "image": service["next_image"]}]}
            }
        return {"spec": {"template": template}}


def key_of(change: Change) -> str:
    return f"{change.entity.kind}/{change.entity.name}"


def merge(base: Any, patch: Any) -> Any:
    """Mappings merge and null removes. Lists of named items merge by name; other lists are replaced."""
    if isinstance(patch, dict):
        base = base if isinstance(base, dict) else {}
        merged = base | {key: merge(base.get(key), value) for key, value in patch.items()}
        return {key: value for key, value in merged.items() if value is not None}
    if _is_named_list(base) and _is_named_list(patch):
        # A volume may be mounted twice, so the base can repeat a name.
        edits, known = {item["name"]: item for item in patch}, {item["name"] for item in base}
        kept = [merge(item, edits.get(item["name"], {})) for item in base]
        return kept + [merge(None, item) for name, item in edits.items() if name not in known]
    return patch


def _is_named_list(value: Any) -> bool:
    """Items that also have a kind, as a binding's subjects do, are references, and are given whole."""
    return (
        bool(value)
        and isinstance(value, list)
        and all(isinstance(item, dict) and "name" in item and "kind" not in item for item in value)
    )


def _name(item: Json) -> str:
    return str(item["metadata"]["name"])
