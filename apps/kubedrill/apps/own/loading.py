"""Loads a team's application from the folder that `--app` names, and says all that is wrong with it."""

import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.apps.own.application import INGRESS_CONTROLLER, OwnApplication
from kubedrill.apps.own.chart import rendered
from kubedrill.apps.own.fitting import containers_of, fitted, malformed, with_autoscalers
from kubedrill.apps.own.problems import Problems
from kubedrill.apps.own.reading import Written, objects_from, objects_in
from kubedrill.apps.own.references import missing, would_make
from kubedrill.apps.own.rules import rules_in
from kubedrill.apps.own.topology import WORKLOADS, name_of
from kubedrill.cluster import helm
from kubedrill.cluster.images.catalogue import reference
from kubedrill.cluster.images.on_demand import import_with_on_demand
from kubedrill.cluster.tools import Progress
from kubedrill.formats.application import FILE, Chart, Description, Workload
from kubedrill.formats.documents import Json, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.notes import Notes
from kubedrill.formats.plan import HelmRelease, Recipe

_LONGEST_NAME = 20


@dataclass(frozen=True)
class ReadObjects:
    home: str
    written: list[Written]  # As the team has them.
    objects: list[Json]  # As they will be deployed.
    release: HelmRelease | None


def load_app(path: Path, progress: Progress, *, images: bool = True) -> OwnApplication:
    """Without `images`, none is looked for, and the application can be planned on but not played."""
    file = path / FILE if path.is_dir() else path
    described, folder, notes, problems = load(Description[Workload], file), file.parent, Notes(), Problems()
    with problems.noting():
        described = described.with_hurl_files(folder)
    rule_files = [folder / name for name in described.rules]
    paths = [folder / name for name in described.manifest_paths()]
    others = {one.resolve() for one in (file, *rule_files)}
    read = read_manifests(folder, paths, others, described.chart, described.namespace, notes, problems)
    is_whole, rules = not problems.found, []
    for one in rule_files:
        with problems.noting():
            rules += rules_in(one, read.home, notes, problems)

    title = (
        read.home if read.home != "default" else read.release.name if read.release else folder.resolve().name
    )
    name = re.sub("[^a-z0-9]+", "-", title.lower())[:_LONGEST_NAME].strip("-") or "app"
    app = OwnApplication(name, read.home, described, read.objects, rules, read.release)
    if is_whole:  # Or else what could not be read would be missed a second time.
        _check_references(read, notes, problems)
        with problems.noting(file):
            _try_out(app)
    if images:
        wanted = {container["image"] for item in read.objects for container in containers_of(item)}
        wanted |= {reference(INGRESS_CONTROLLER)} if described.entry.ingress else set()
        with problems.noting():
            store, served_as = import_with_on_demand(
                wanted, [folder / one for one in described.images], progress
            )
            app = replace(app, images=store, served_as=served_as)
    for line in notes.lines():
        progress(f"note: {line}")
    problems.require_none()
    return app


def read_manifests(
    folder: Path,
    paths: list[Path],
    others: set[Path],
    chart: Chart | None,
    namespace: str | None,
    notes: Notes,
    problems: Problems,
) -> ReadObjects:
    """`others` are files that a folder in `paths` may hold for another purpose."""
    plain = objects_in(paths, others, notes, problems)
    home, release, charted = namespace or _home(plain), None, []
    if chart:
        with problems.noting():
            release, documents = rendered(chart, folder, home)
            charted = objects_from(documents, notes, problems)
    kept: dict[str, Written] = {}
    for one in (*plain, *charted):
        if not _is_wanted(one, home, notes, is_charted=(is_charted := one in charted)):
            continue
        with problems.noting(one.source):
            if item := fitted(one.item, notes):
                item = helm.in_release(item, release.name, home) if release and is_charted else item
                first = kept.setdefault(label := f"{item['kind']}/{name_of(item)}", Written(item, one.source))
                if first.item != item:
                    raise BadInput(f"there are two different versions of {label}, here and in {first.source}")
    return ReadObjects(
        home, [*plain, *charted], with_autoscalers([one.item for one in kept.values()]), release
    )


def _is_wanted(one: Written, home: str, notes: Notes, *, is_charted: bool) -> bool:
    label, hooks = f"{one.item['kind']}/{name_of(one.item)}", helm.hooks_of(one.item)
    if one.item["metadata"].get("namespace") not in (None, home):
        notes.add("objects left out as of another namespace", label)
    elif hooks and not is_charted and not hooks & {"pre-install", "post-install"}:
        notes.add("Helm hooks left out, since an install does not run them", label)
    else:
        return True
    return False


def _home(found: list[Written]) -> str:
    named = sorted({str(one.item["metadata"].get("namespace") or "") for one in found} - {""})
    if len(named) > 1:
        raise BadInput(f"the manifests span {' and '.join(named)}: choose one as `namespace` in {FILE}")
    return named[0] if named else "default"


def _check_references(read: ReadObjects, notes: Notes, problems: Problems) -> None:
    kept = {(item["kind"], name_of(item)) for item in read.objects}
    sources = {(str(one.item["kind"]).lower(), name_of(one.item)): one.source for one in read.written}
    left_out = [one for one in read.written if (one.item["kind"], name_of(one.item)) not in kept]
    has_jobs = any(kind == "Job" for kind, _ in kept)
    for workload in (item for item in read.objects if item["kind"] in WORKLOADS and item["spec"]["replicas"]):
        source = sources[workload["kind"].lower(), name_of(workload)]
        for kind, name in missing(workload, read.objects):
            lack = f"the pods of {workload['kind']}/{name_of(workload)} need the {kind} {name}"
            if maker := next((one for one in left_out if would_make(one.item, name)), None):
                made = f"{maker.item['kind']}/{name_of(maker.item)} in {maker.source}"
                problems.add(source, f"{lack}. {made} would make it, but is left out: add a plain {kind}")
            elif has_jobs:
                notes.say(f"{source}: {lack}, and will not start unless a Job makes it")
            else:
                problems.add(source, f"{lack}, which the manifests do not hold")


def _try_out(app: OwnApplication) -> None:
    if not any(item["kind"] in WORKLOADS for item in app.objects):
        raise BadInput("the manifests have no Deployment or StatefulSet")
    try:
        app.instantiate(random.Random(0), Recipe(), whole=True)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise malformed("a manifest", error) from error
