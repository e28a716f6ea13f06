"""Gives the staged folder of a play its records and its place: among the incidents, or the refusals."""

import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import yaml

from kubedrill.capture.truth import ground_truth
from kubedrill.cluster.changes import located
from kubedrill.cluster.testbed import Testbed
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.incident import REFUSAL_FILE, IncidentFolder, Part, Record, Refusal, Window
from kubedrill.formats.snapshot import NANO
from kubedrill.formats.withholding import Withholder
from kubedrill.planning.draws import Draw


def folder_of(draw: Draw, out: Path) -> IncidentFolder:
    return IncidentFolder(out / "incidents" / draw.id)


def save_incident(
    staged: Path,
    out: Path,
    draw: Draw,
    testbed: Testbed,
    certificate: list[Part],
    page: list[Json],
    times: tuple[int, int, int],
) -> None:
    """`times` are those of the window's start, of the fault and of the window's end, in nanoseconds."""
    folder, withholder = IncidentFolder(staged), Withholder(draw.plan)
    truth = ground_truth(located(withholder.plan, testbed.site.registry), page, folder.snapshot)
    folder.truth.write_text(yaml.safe_dump(truth, sort_keys=False))
    start, fault, end = (datetime.fromtimestamp(nanoseconds / NANO, UTC) for nanoseconds in times)
    record = Record(
        id=draw.id,
        scenario=draw.scenario,
        family=draw.family,
        seed=draw.seed,
        plan=withholder.plan,
        versions={
            "kubedrill": version("kubedrill"),
            "catalogue": draw.plan.recipe.catalogue,
            "kubernetes": testbed.kube.call("GET", "/version")["gitVersion"],
        },
        window=Window(start=start, fault=fault, end=end),
        certificate=withholder.hidden(certificate),
        checksums=folder.checksums(),
    )
    folder.record.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
    paths.publish(staged, folder_of(draw, out).path)


def save_refusal(staged: Path, out: Path, draw: Draw, certificate: list[Part], *, starved: bool) -> Path:
    """Keeps what there is for the scenario's author, apart from the incidents and without a truth."""
    withholder = Withholder(draw.plan)
    refusal = Refusal(
        scenario=draw.scenario,
        seed=draw.seed,
        plan=withholder.plan,
        certificate=withholder.hidden(certificate),
        starved=starved,
    )
    (staged / REFUSAL_FILE).write_text(refusal.model_dump_json(indent=2) + "\n", encoding="utf-8")
    target = out / "refused" / f"{draw.id}-{int(time.time())}"
    paths.publish(staged, target)
    return target
