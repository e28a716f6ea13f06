"""Plays an Incident, and clears up after one whose operator died."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kubedrill.cluster import site
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.formats import scenario
from kubedrill.formats.documents import Json, parse_json, parse_yaml, suggestion, validate
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.plan import Recipe
from kubedrill.operator import admission, deployment, hosting, incident, monitoring
from kubedrill.operator.planning import draws
from kubedrill.operator.planning.scope import runs_alone
from kubedrill.operator.status import FINAL, GROUP, Status, phase_of, reporting

# An Incident has it for as long as something of it may be on the cluster.
FINALIZER = f"{GROUP}/undo"
_ATTEMPTS = 3


@dataclass(frozen=True)
class Incidents:
    kube: Kube
    out: Path
    allow_cluster_wide: bool
    lasting: bool  # Whether another operator will follow this one, to honour a finalizer.

    def handle(self, name: str, stop: threading.Event) -> None:
        with reporting(self.kube, "Incident", name) as status:
            found = self.kube.get("Incident", name)
            if found and not self.recover(found):
                self._play(found, status, stop)

    def recover(self, found: Json) -> bool:
        """Undoes what an earlier play left, if anything. Returns whether the Incident is over."""
        metadata, before = found["metadata"], found.get("status", {})
        over = "deletionTimestamp" in metadata or phase_of(found) in FINAL
        if FINALIZER in metadata.get("finalizers", []):
            deployment.remove(self.kube, before["namespace"], cluster_wide=self.allow_cluster_wide)
            status = Status(self.kube, "Incident", metadata["name"])
            if not over and (over := before["attempts"] >= _ATTEMPTS):
                status.phase("Failed", f"its operator died during each of {_ATTEMPTS} attempts")
            elif not over:
                status.phase("Pending", "its operator died, so its fault was undone and it starts again")
            release(self.kube, found)
        return over

    def _play(self, found: Json, status: Status, stop: threading.Event) -> None:
        draw = self._draw(found["spec"])
        status.phase(
            "Pending",
            "waiting for monitoring",
            scenario=draw.scenario,
            namespace=draw.plan.namespace,
            clusterWide=runs_alone(draw.plan),
            attempts=found.get("status", {}).get("attempts", 0) + 1,
        )
        folder = incident.folder_of(draw, self.out)
        if not folder.path.exists():
            require_allowed(draw, self.allow_cluster_wide)
            if draw.plan.app and self.kube.in_cluster:
                raise BadInput(hosting.ONLY_ON_OURS)
            if not (known := site.load(self.kube)):
                raise KubedrillError("this cluster is not prepared: run `kubedrill cluster install`")
            if lack := known.lacks(draw.plan.needs):
                status.phase("Skipped", lack)
                return
            monitoring.await_ready(self.kube, stop)
            try:
                with self._held(found):
                    admission.admit(self.kube, found["metadata"]["name"], draw, status, stop)
                    if not folder.path.exists():  # The one that it waited for may have been its twin.
                        self._play_fairly(draw, known, status, stop)
            except incident.Refused as refused:
                doubt = " (each play was starved of CPU: try a lower --jobs)" if refused.starved else ""
                status.phase("Refused", f"{refused}{doubt}", folder=self._within(refused.folder))
                return
        for part in folder.verified().certificate:
            status.judged(part)
        status.phase("Certified", "all five parts hold", folder=self._within(folder.path))

    def _play_fairly(self, draw: draws.Draw, known: site.Site, status: Status, stop: threading.Event) -> None:
        for left in reversed(range(_ATTEMPTS)):
            try:
                incident.play(draw, self.kube, known, self.out, status, stop)
                return
            except incident.Refused as refused:
                if not (refused.starved and left):
                    raise
                status.phase("Deploying", f"it was starved of CPU, and is played again: {refused}")

    def _draw(self, spec: Json) -> draws.Draw:
        if "replay" in spec:
            replay = parse_json(spec["replay"].encode(), "spec.replay")
            return draws.replayed(validate(draws.Replay, replay, "spec.replay"))
        recipe = Recipe(
            difficulty=spec["difficulty"],
            window=spec["window"],
            fixed_names=spec["fixedNames"],
            cluster_decoys=spec.get("clusterDecoys", self.allow_cluster_wide),
        )
        return draws.draw(_scenario_of(spec), spec["seed"], recipe)

    @contextmanager
    def _held(self, found: Json) -> Iterator[None]:
        if self.lasting:
            _apply_finalizers(self.kube, found, [FINALIZER])
        undone = True
        try:
            yield
        except ApiError:
            undone = (
                False  # The undo may have failed with it, so the finalizer stays to have that done again.
            )
            raise
        finally:
            if self.lasting and undone:
                release(self.kube, found)

    def _within(self, folder: Path) -> str:
        return folder.relative_to(self.out).as_posix()


def require_allowed(draw: draws.Draw, allowed: bool) -> None:
    if draw.plan.cluster_wide and not allowed:
        raise BadInput(
            f"{draw.scenario} changes objects that have no namespace, and so reaches the whole cluster. "
            "If it may, say --allow-cluster-wide."
        )


def release(kube: Kube, resource: Json) -> None:
    _apply_finalizers(kube, resource, [])


def _apply_finalizers(kube: Kube, resource: Json, finalizers: list[str]) -> None:
    """Leaves those of others in place. With the UID, a resource that has gone is not created anew."""
    entity = Entity.of(resource)
    metadata = {"name": entity.name, "uid": resource["metadata"]["uid"], "finalizers": finalizers}
    kube.apply({"apiVersion": resource["apiVersion"], "kind": entity.kind, "metadata": metadata}, FINALIZER)


def _scenario_of(spec: Json) -> scenario.Scenario:
    if "definition" in spec:
        return validate(
            scenario.Scenario, parse_yaml(spec["definition"], "spec.definition"), "spec.definition"
        )
    if spec["scenario"] not in scenario.built_in():  # A resource may not name a file of the operator's.
        raise BadInput(
            f"unknown scenario {spec['scenario']!r}.{suggestion(spec['scenario'], scenario.built_in())}"
        )
    return scenario.find(spec["scenario"])
