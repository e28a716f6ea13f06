"""The life of one incident, from top to bottom.

Every incident takes `STEPS`, from an empty namespace to a page with its snapshot. Then `certify` proves its
cause and saves it, or `drill` hands it to a responder and grades the repair.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol

from kubedrill.apps.profile import profile_of
from kubedrill.capture.played import write_snapshot
from kubedrill.capture.recorder import Recorder
from kubedrill.capture.stores import view_stores
from kubedrill.cluster.changes import located
from kubedrill.cluster.health import seconds
from kubedrill.cluster.manifests import await_ready
from kubedrill.cluster.monitoring import REPORTING_LAG, Monitor
from kubedrill.cluster.ownership import INCIDENTS
from kubedrill.cluster.pacing import Starved
from kubedrill.cluster.testbed import Testbed
from kubedrill.drills import attempt, named_cluster
from kubedrill.drills.bookkeeper import Bookkeeper
from kubedrill.drills.data_check import read_data_check
from kubedrill.drills.grading import Grader
from kubedrill.drills.history import history_of
from kubedrill.drills.protection_trials import refused_pods
from kubedrill.drills.responder import Responder
from kubedrill.drills.session import PagedIncident, Session, open_session
from kubedrill.evaluation.journal import FolderJournal
from kubedrill.evaluation.leaks import clean
from kubedrill.evaluation.trial import Attempt
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import IncidentFolder, Part
from kubedrill.formats.overview import HISTORY_FILE
from kubedrill.formats.plan import Plan
from kubedrill.formats.snapshot import HANDBOOK, NANO
from kubedrill.operator import saving
from kubedrill.operator.certificate import counterfactual
from kubedrill.operator.certificate.evidence import evident
from kubedrill.operator.certificate.experimental import broken, caused, healthy
from kubedrill.operator.deployment import deployed
from kubedrill.operator.experiment import Experiment
from kubedrill.operator.status import Condition
from kubedrill.planning.draws import Draw
from kubedrill.scoring.records import PlayedWindow

# A drill needs no long window. A page that lasts as long is no blip of a trigger's.
_DRILL_PAGING_SECONDS = 8

_log = logging.getLogger(__name__)


class Observer(Protocol):
    """Hears how far an incident has come. A resource's `Status` is one."""

    def phase(self, name: str, message: str) -> None: ...

    def judged(self, condition: Condition) -> None: ...


class Refused(KubedrillError):
    """A part of the certificate failed. That is never a task, and never an agent's zero."""

    folder: Path | None = None  # Where what there is of the incident was kept.


class RefusedWhileStarved(Refused, Starved):
    """The machine may be to blame, so another play may succeed."""


@dataclass
class Play:
    """One play of an incident. The steps fill in the fields that it does not start with."""

    draw: Draw
    testbed: Testbed
    observer: Observer
    snapshot: Path
    is_drill: bool
    certificate: list[Part] = field(default_factory=list)
    cleanup: ExitStack = field(default_factory=ExitStack)
    recording: ExitStack = field(default_factory=ExitStack)
    store_views: dict[str, str] = field(default_factory=dict)

    experiment: Experiment = field(init=False)
    monitor: Monitor = field(init=False)
    recorder: Recorder = field(init=False)
    data_before: str = field(init=False)  # These three are of a drill.
    refused_pods: set[str] = field(init=False)
    bookkeeper: Bookkeeper = field(init=False)
    page: list[Json] = field(init=False)
    start: int = field(init=False)  # These three times are in nanoseconds.
    fault: int = field(init=False)
    end: int = field(init=False)

    def require(self, part: Part) -> Json:
        """Adds a part to the certificate, and gives its observations. One that failed ends the play."""
        self.certificate.append(part)
        self.observer.judged(Condition.of(part))
        if not part.passed:
            starved = part.name != "clean" and self.testbed.pacer.starved()
            raise (RefusedWhileStarved if starved else Refused)(f"not {part.name}: {part.finding}")
        return part.observations

    def view_stores(self) -> None:
        plan = self.draw.plan
        self.store_views |= view_stores(self.testbed.kube, plan.namespace, profile_of(plan).store_views)


def _deploy(play: Play) -> None:
    plan, testbed = play.draw.plan, play.testbed
    play.experiment = Experiment(plan, testbed.kube, testbed.site.registry, testbed.stop)
    play.monitor = play.cleanup.enter_context(deployed(plan, testbed, is_drill=play.is_drill))
    if play.is_drill and testbed.site.named:
        named_cluster.fence(testbed.kube, plan)
    if play.is_drill:
        play.refused_pods = refused_pods(testbed.kube, plan.namespace)
    play.experiment.play("earlier")
    if any(root.quiet for root in plan.roots):  # The window opens once its rollout is over.
        await_ready(testbed.kube, plan.namespace, testbed.stop)
    play.cleanup.enter_context(play.recording)
    recorder = Recorder(
        testbed.kube,
        play.monitor,
        cluster_wide=plan.cluster_wide,
        kinds=plan.kinds(),
        platform=bool(plan.platform),
    )
    play.recorder = play.recording.enter_context(recorder)


def _watch_healthy_traffic(play: Play) -> None:
    play.start = int(seconds(play.require(healthy(play.experiment, play.recorder))["from"]) * NANO)
    play.view_stores()
    if play.is_drill:
        play.data_before = read_data_check(play.testbed.kube, play.draw.plan)
        bookkeeper = Bookkeeper(play.testbed, play.draw.plan, play.monitor, play.start / NANO)
        play.bookkeeper = play.cleanup.enter_context(bookkeeper)


def _break_and_await_page(play: Play) -> None:
    plan, play.fault = play.draw.plan, time.time_ns()
    play.experiment.play("fault")
    play.monitor.send_waves(plan.waves)
    play.experiment.play("exposure")
    play.experiment.play("alerted")
    since, hold = play.fault / NANO, _DRILL_PAGING_SECONDS if play.is_drill else plan.recipe.window / 2
    if plan.is_control:
        paged = counterfactual.paged_once(play.recorder, since, plan.recipe.window / 2, play.testbed)
    else:
        paged = broken(play.monitor, plan, since, hold, play.testbed.stop)
    play.page = play.require(paged)["alerts"]
    play.end = play.recorder.sample_alerts()


def _capture(play: Play) -> None:
    plan, pacer, stop = play.draw.plan, play.testbed.pacer, play.testbed.stop
    play.view_stores()
    stop.wait(REPORTING_LAG)
    pacer.together(plan.namespace, stop)
    profile = profile_of(plan)
    write_snapshot(
        play.snapshot, play.recorder, play.start, play.end, redact=not profile.trusted, calls=profile.calls
    )
    if plan.expert and profile.handbook:
        for name, text in (play.store_views | {HANDBOOK: profile.handbook.read_text()}).items():
            (play.snapshot / name).parent.mkdir(exist_ok=True)
            (play.snapshot / name).write_text(text, encoding="utf-8")
    play.recording.close()
    pacer.together(plan.namespace, stop)


type Step = tuple[str, str, Callable[[Play], None]]  # Its phase, its message and its work.

_BEFORE_THE_FAULT: tuple[Step, ...] = (
    ("Deploying", "starting {application}", _deploy),
    ("Steady", "watching healthy traffic", _watch_healthy_traffic),
)
STEPS: tuple[Step, ...] = (
    *_BEFORE_THE_FAULT,
    ("Breaking", "making the change and waiting for alerts", _break_and_await_page),
    ("Capturing", "writing the snapshot", _capture),
)


@contextmanager
def _paging(play: Play, steps: Sequence[Step] = STEPS) -> Iterator[None]:
    """Within this block the incident is live, with its fault in place. After it, nothing of it is left."""
    with play.cleanup:
        for phase, message, step in steps:
            began = time.monotonic()
            play.observer.phase(phase, message.format(application=profile_of(play.draw.plan).title))
            step(play)
            _log.debug("%s: %s took %.1f s", play.draw.plan.namespace, phase, time.monotonic() - began)
        yield


def _cause(play: Play, located_plan: Plan) -> Part:
    plan, testbed = play.draw.plan, play.testbed
    with _paging(play):
        if plan.is_control:
            play.observer.phase("Proving", "leaving it alone")
            return counterfactual.nothing_to_repair(plan, play.monitor, testbed, play.start / NANO)
        if not plan.expert:
            play.observer.phase("Proving", "undoing the fault alone")
            return caused(play.experiment, play.monitor, located_plan, testbed.stop)
        with_roots = counterfactual.still_paging(play.monitor, testbed)
    play.observer.phase("Proving", "playing it again without the fault")
    return counterfactual.caused_by_roots(plan, testbed, with_roots, play.fault / NANO)


def certify(draw: Draw, testbed: Testbed, observer: Observer, out: Path) -> None:
    """Saves the incident in `out`, with its certificate. Raises Refused if a part of that fails."""
    plan, neighbours = located(draw.plan, testbed.site.registry), _namespaces(testbed)
    with paths.staging(out) as staged:
        play = Play(draw, testbed, observer, IncidentFolder(staged).snapshot, is_drill=False)
        try:
            play.require(_cause(play, plan))
            play.require(evident(play.snapshot, plan.roots, play.fault))
            play.require(
                clean(
                    play.snapshot,
                    scenario=draw.scenario,
                    seed=draw.seed,
                    neighbours=sorted((neighbours | _namespaces(testbed)) - {plan.namespace}),
                    objects=[sighting.item for sighting in play.recorder.objects],
                    plan=plan,
                )
            )
        except Refused as refused:
            starved = isinstance(refused, Starved)
            refused.folder = saving.save_refusal(staged, out, draw, play.certificate, starved=starved)
            raise
        times = (play.start, play.fault, play.end)
        saving.save_incident(staged, out, draw, testbed, play.certificate, play.page, times)


@contextmanager
def hold(draw: Draw, testbed: Testbed, observer: Observer, *, read_only: bool = False) -> Iterator[Session]:
    """Keeps the incident live at its page, with a way in for a responder."""
    with paths.temporary() as folder:
        play = Play(draw, testbed, observer, folder / "snapshot", is_drill=True)
        with _paging(play):
            if draw.plan.waves and (roots := [draw.plan.roots[index] for index in draw.plan.loud_roots]):
                # On a busy machine a wave can page by itself, and then the roots have not come into play.
                play.require(evident(play.snapshot, roots, play.fault))
            window = PlayedWindow(draw.plan, play.start / NANO, play.fault / NANO, play.end / NANO)
            refused = play.refused_pods & refused_pods(testbed.kube, draw.plan.namespace)
            paged = PagedIncident(
                draw,
                play.monitor,
                play.page,
                window,
                play.snapshot,
                play.data_before,
                refused,
                play.bookkeeper,
            )
            with open_session(
                paged, testbed, partial(observer.phase, "Grading"), read_only=read_only
            ) as session:
                observer.phase("Responding", "the page is being answered")
                yield session


@contextmanager
def hold_healthy(draw: Draw, testbed: Testbed, observer: Observer) -> Iterator[Session]:
    """Takes the steps that come before the fault. A shift makes its faults itself."""
    with (
        paths.temporary() as folder,
        _paging(play := Play(draw, testbed, observer, folder, is_drill=True), _BEFORE_THE_FAULT),
    ):
        play.recording.close()
        window = PlayedWindow(draw.plan, play.start / NANO, time.time(), time.time())
        healthy_shop = PagedIncident(
            draw, play.monitor, [], window, folder, play.data_before, play.refused_pods, play.bookkeeper
        )
        with open_session(
            healthy_shop, testbed, partial(observer.phase, "Grading"), read_only=False
        ) as session:
            observer.phase("Responding", "the shift begins")
            yield session


def drill(
    draw: Draw,
    testbed: Testbed,
    observer: Observer,
    responder: Responder,
    journal: FolderJournal,
    *,
    run: Path,
    read_only: bool,
) -> Attempt:
    """The responder's answer, with the grade of its repair."""
    with hold(draw, testbed, observer, read_only=read_only) as session:
        response = attempt.respond(session, responder, journal)
        finished, overview = time.time(), attempt.save_overview(session, run)
        if not read_only:
            observer.phase("Grading", "grading the repair")
        grade = attempt.grade(session, response, grader := Grader(session))
        journal.attach(HISTORY_FILE, history_of(session, overview, grader, finished).model_dump_json() + "\n")
        return Attempt(response.answer, overview, grade)


def _namespaces(testbed: Testbed) -> set[str]:
    """Those of all the incidents that are on the cluster now."""
    return {item["metadata"]["name"] for item in testbed.kube.items("Namespace", labels=INCIDENTS)}
