"""The life of one incident, from an empty namespace to a certified folder."""

import threading
import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

import yaml

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.ownership import INCIDENTS
from kubedrill.cluster.site import Site
from kubedrill.formats import paths
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import REFUSAL_FILE, IncidentFolder, Part, Record, Refusal, Window
from kubedrill.formats.snapshot import NANO
from kubedrill.operator import pacing
from kubedrill.operator.capture.played import write_snapshot
from kubedrill.operator.capture.recorder import Recorder
from kubedrill.operator.certificate.evidence import evident
from kubedrill.operator.certificate.experimental import broken, caused, healthy
from kubedrill.operator.certificate.leaks import clean, innocent
from kubedrill.operator.changes import located
from kubedrill.operator.deployment import deployed
from kubedrill.operator.experiment import Experiment
from kubedrill.operator.monitoring import REPORTING_LAG
from kubedrill.operator.observation import seconds
from kubedrill.operator.planning.draws import Draw
from kubedrill.operator.truth import ground_truth


class Onlooker(Protocol):
    def phase(self, name: str, message: str) -> None: ...

    def judged(self, part: Part) -> None: ...


class Refused(KubedrillError):
    """A part of the certificate failed. That is never a task, and never an agent's zero."""

    folder: Path
    starved: bool  # The machine was too busy for that to say anything of the scenario.


def folder_of(draw: Draw, out: Path) -> IncidentFolder:
    return IncidentFolder(out / "incidents" / draw.id)


def play(
    draw: Draw, kube: Kube, site: Site, out: Path, onlooker: Onlooker, stop: threading.Event
) -> IncidentFolder:
    plan, certificate, neighbours = located(draw.plan, site.registry), [], _shops(kube)
    pace = pacing.pace(site)

    def require(part: Part) -> Part:
        certificate.append(part)
        onlooker.judged(part)
        if not part.passed:
            raise Refused(f"not {part.name}: {part.finding}")
        return part

    with paths.staging(out) as staged:
        folder = IncidentFolder(staged)
        experiment = Experiment(draw.plan, kube, site.registry, stop)
        try:
            onlooker.phase("Deploying", f"starting {plan.title}")
            with deployed(kube, site.registry, draw.plan, pace, stop) as monitor:
                experiment.play("earlier")
                with Recorder(kube, monitor, cluster_wide=plan.cluster_wide) as recorder:
                    onlooker.phase("Steady", "watching healthy traffic")
                    start = int(seconds(require(healthy(experiment, recorder)).observations["from"]) * NANO)

                    onlooker.phase("Breaking", "making the change and waiting for alerts")
                    fault = time.time_ns()
                    for stage in ("fault", "exposure", "alerted"):
                        experiment.play(stage)
                    paging = require(broken(monitor, plan, fault / NANO, plan.recipe.window / 2, stop))
                    end = recorder.sample_alerts()

                    onlooker.phase("Capturing", "writing the snapshot")
                    stop.wait(REPORTING_LAG)
                    pace.together(plan.namespace, stop)
                    write_snapshot(folder.snapshot, recorder, start, end, own=bool(plan.app))
                pace.together(plan.namespace, stop)

                onlooker.phase("Proving", "undoing the fault alone")
                require(caused(experiment, monitor, plan, stop))
            require(evident(folder.snapshot, plan.roots, fault))
            others = sorted((neighbours | _shops(kube)) - {plan.namespace})
            require(
                clean(
                    folder.snapshot,
                    scenario=draw.scenario,
                    seed=draw.seed,
                    neighbours=others,
                    objects=[sighting.item for sighting in recorder.objects],
                    innocent=innocent(plan),
                )
            )
        except Refused as refused:
            refused.starved = certificate[-1].name != "clean" and pacing.starved(site)
            refused.folder = _set_aside(staged, out, draw, certificate, starved=refused.starved)
            raise

        truth = ground_truth(plan, paging.observations["alerts"], folder.snapshot)
        folder.truth.write_text(yaml.safe_dump(truth, sort_keys=False))
        record = Record(
            id=draw.id,
            scenario=draw.scenario,
            family=draw.family,
            seed=draw.seed,
            plan=draw.plan,
            versions={
                "kubedrill": version("kubedrill"),
                "kubernetes": kube.call("GET", "/version")["gitVersion"],
            },
            window=Window(start=_moment(start), fault=_moment(fault), end=_moment(end)),
            certificate=certificate,
            checksums=folder.checksums(),
        )
        folder.record.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
        paths.publish(staged, folder_of(draw, out).path)
    return folder_of(draw, out)


def _set_aside(staged: Path, out: Path, draw: Draw, certificate: list[Part], *, starved: bool) -> Path:
    """Keeps what there is for the scenario's author, apart from the incidents and without a truth."""
    refusal = Refusal(
        scenario=draw.scenario, seed=draw.seed, plan=draw.plan, certificate=certificate, starved=starved
    )
    (staged / REFUSAL_FILE).write_text(refusal.model_dump_json(indent=2) + "\n", encoding="utf-8")
    target = out / "refused" / f"{draw.id}-{int(time.time())}"
    paths.publish(staged, target)
    return target


def _shops(kube: Kube) -> set[str]:
    return {item["metadata"]["name"] for item in kube.items("Namespace", labels=INCIDENTS)}


def _moment(nanoseconds: int) -> datetime:
    return datetime.fromtimestamp(nanoseconds / NANO, UTC)
