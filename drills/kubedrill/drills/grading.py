"""Whether a repair holds. It goes by what the application does, so any fix counts."""

import time
from collections.abc import Callable, Iterator, Sequence

from kubedrill.apps.grpc import reconnection_seconds
from kubedrill.apps.profile import profile_of
from kubedrill.cluster import health, rollouts
from kubedrill.cluster.health import RECOVERED_SECONDS
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.manifests import rolled_out
from kubedrill.cluster.monitoring import is_scraped
from kubedrill.cluster.pacing import Starved
from kubedrill.cluster.testbed import Testbed
from kubedrill.cluster.waiting import stretched, ticks
from kubedrill.drills import inventory
from kubedrill.drills.damage import damage, serving
from kubedrill.drills.data_check import read_data_check
from kubedrill.drills.protection_trials import probes_that_pass_anything, refused_pods
from kubedrill.drills.session import Session
from kubedrill.formats.documents import Json
from kubedrill.formats.drill import Check, CheckName, Harm
from kubedrill.formats.entity import Entity, service_of
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.scenario import Deadlines
from kubedrill.scoring.harm import DrillTimes, harm_of

_SLACK = 15  # For a fix that is slower than the reference.
_SHORTEST_SOAK = 15
_QUIET_SOAK = 32  # A quiet fault spoils an order every 27 s.
_RESTART_SECONDS = 60
_BETWEEN_RESTARTS = 1.2  # About the CPU time of a pod's start.
_BACKING_OFF = ("CrashLoopBackOff", "ImagePullBackOff")


class Grader:
    """`soaked` and `restarted` take time, so each is checked only while all else has passed."""

    def __init__(self, session: Session) -> None:
        self.recovered_at: float | None = None
        self.restarted_at: float | None = None
        self.rushed_at: float | None = None
        self.harm: Harm | None = None
        self._session, self._plan = session, session.plan
        self._rushes = [wave for wave in session.plan.waves if wave.recurs and not session.plan.is_control]
        self._kinds = profile_of(session.plan).restarted_kinds
        self._kube, self._stop = session.testbed.kube, session.testbed.stop

    def checks(self) -> list[Check]:
        began = time.time()
        damaged, checks = self._damage(), [self._recovered()]
        if checks[-1].passed and not damaged:
            checks.append(self._calmly(self._soaked))
        # These come before the restart, since what that does to customers is not the responder's doing.
        books = self._books(began, patient=checks[0].passed)
        self.harm = self._harm()
        if checks[-1].passed and not damaged and (not books or books.passed) and not self._plan.is_control:
            checks.append(self._restarted())
            damaged += self._lost() if checks[-1].passed else []
        finding = "; ".join(damaged) or "nothing else was damaged"
        return [*checks, Check(name="intact", passed=not damaged, finding=finding), *filter(None, [books])]

    def _damage(self) -> list[str]:
        session, now = self._session, inventory.take(self._kube, self._plan)
        if self._plan.is_control:
            changed = inventory.changes(session.before, now, session.log.actions())
            return [f"it needlessly {one}" for one in changed if not one.startswith(inventory.RAN_A_COMMAND)]
        admitted = session.incident.refused_pods - refused_pods(self._kube, self._plan.namespace)
        return [
            *damage(self._plan, session.before, now),
            *(f"the namespace now admits {pod}" for pod in sorted(admitted)),
            *probes_that_pass_anything(session.testbed, serving(self._plan), now),
        ]

    def _books(self, began: float, *, patient: bool) -> Check | None:
        """On a busy machine, orders that came after the responder had finished may fail by themselves."""
        keeper = self._session.incident.bookkeeper
        check = keeper.check(patient=patient)
        if check and not check.passed and patient and self._session.testbed.pacer.starved():
            earlier = keeper.check(patient=False, until=began)
            if earlier and earlier.passed:
                raise Starved(f"the machine was too busy to judge the books: {check.finding}")
        return check

    def _harm(self) -> Harm:
        session = self._session
        session.incident.bookkeeper.read()
        acted = [call.time for call, _ in session.log.actions()]
        times = DrillTimes(
            onset=health.seconds(session.alerts[0]["activeAt"]),
            paged=session.paged,
            first_action=min(acted, default=None),
            last_action=max(acted, default=None),
            end=self.rushed_at or time.time(),
        )
        allowed = self._plan.deadlines.recovery + reconnection_seconds(self._plan)
        fates = [fate for fate in session.incident.bookkeeper.fates() if fate[0].began < times.end]
        return harm_of(fates, times, allowed, control=self._plan.is_control)

    def _recovered(self) -> Check:
        """Health has so long to return from the responder's last action."""
        actions = self._session.log.actions()
        if actions:
            reset_backoffs(self._kube, self._plan.namespace)
        allowed = self._plan.deadlines.recovery + reconnection_seconds(self._plan) + _SLACK
        left = actions[-1][0].time + allowed - time.time() if actions else 0
        left = max(left, _SLACK) if self._plan.is_control else left
        praise = "users are served, and nothing pages"
        check = self._healthy("recovered", RECOVERED_SECONDS, left, praise)
        if not check.passed and actions and self._session.incident.bookkeeper.await_backlog():
            check = self._healthy("recovered", RECOVERED_SECONDS, _SLACK, praise)
        if check.passed:
            self.recovered_at = self._session.health.well_since or time.time() - RECOVERED_SECONDS
        return check

    def _soaked(self) -> Check:
        """A fault that is only pushed back returns about as fast as it came, or on its schedule."""
        onset = health.seconds(self._session.alerts[0]["activeAt"]) - self._session.incident.window.fault
        alert = self._plan.deadlines.alert
        soak = round(alert if alert > Deadlines().alert else max(_SHORTEST_SOAK, 1.5 * onset))
        soak = max(soak, _QUIET_SOAK) if any(root.quiet for root in self._plan.roots) else soak
        check = self._healthy("soaked", soak, 0, f"it stayed healthy for {soak} s")
        return self._through_rush() if check.passed and self._rushes else check

    def _through_rush(self) -> Check:
        """An overload that was only interrupted comes back with the next rush of customers."""
        self.rushed_at = time.time()
        self._session.incident.monitor.send_waves(self._rushes)
        self._stop.wait(max(wave.count / wave.per_second for wave in self._rushes))
        return self._healthy(
            "soaked", RECOVERED_SECONDS, _SLACK, "it stayed healthy, also after another rush"
        )

    def _restarted(self) -> Check:
        self.restarted_at = time.time()
        try:
            restart_all(self._session.testbed, self._plan.namespace, self._kinds)
        except ApiError as error:
            if not 400 <= error.status < 500:
                raise
            return Check(name="restarted", passed=False, finding=str(error))
        return self._calmly(self._came_through)

    def _came_through(self) -> Check:
        namespace = self._plan.namespace
        for _ in ticks(stretched(_RESTART_SECONDS), 1, self._stop):
            stuck = [
                one["metadata"]["name"]
                for kind in self._kinds
                for one in self._kube.items(kind, namespace)
                if not rolled_out(one)
            ]
            if not stuck:
                return self._healthy(
                    "restarted",
                    RECOVERED_SECONDS,
                    Deadlines().recovery + reconnection_seconds(self._plan, _RESTART_SECONDS),
                    "it came through a restart",
                )
            rollouts.retry(self._kube, namespace)
        return Check(
            name="restarted", passed=False, finding=f"a restart of {', '.join(stuck)} did not finish"
        )

    def _calmly(self, look: Callable[[], Check]) -> Check:
        return retried_if_starved(look, self._session.testbed, self._session.progress)

    def _healthy(self, name: CheckName, hold: float, within: float, praise: str) -> Check:
        seen = health.await_health(
            self._session.incident.monitor,
            hold=hold,
            within=max(0, within),
            stop=self._stop,
            paged=self._plan.is_control,
        )
        passed = seen["verdict"] == "healthy"
        return Check(name=name, passed=passed, finding=praise if passed else seen["trouble"])

    def _lost(self) -> Iterator[str]:
        up = self._session.incident.monitor.query(f'up{{namespace="{self._plan.namespace}"}} == 1')
        seen = {series["metric"].get("service") for series in up}
        for entity, item in serving(self._plan).items():
            pods = item["spec"]["template"]["metadata"]
            if is_scraped(pods) and service_of(pods) not in seen:
                yield f"Prometheus no longer scrapes {entity.kind}/{entity.name}"
        try:
            if read_data_check(self._kube, self._plan) != self._session.incident.data_before:
                yield "the store has lost data, or had it altered"
        except Stopped:
            raise
        except KubedrillError as error:
            yield f"the store's data cannot be read: {error}"


def retried_if_starved(look: Callable[[], Check], testbed: Testbed, progress: Callable[[str], None]) -> Check:
    """A failure on a busy machine may be the machine's, so it is looked at again on a calm one."""
    check = look()
    if check.passed or not testbed.pacer.starved():
        return check
    progress("the machine is busy, so the repair is judged again once it is calm")
    with testbed.pacer.calmed(testbed.stop):
        check = look()
        if not check.passed and testbed.pacer.starved():
            raise Starved(f"the machine was too busy to judge the repair: {check.finding}")
        return check


def reset_backoffs(kube: Kube, namespace: str) -> None:
    """Cuts short the back-offs that have grown while the fault stood, which are no part of a repair."""
    rollouts.retry(kube, namespace)
    for pod in kube.items("Pod", namespace):
        if any(
            one["kind"] == "ReplicaSet" for one in pod["metadata"].get("ownerReferences", [])
        ) and _backs_off(pod):
            kube.delete(Entity.of(pod))


def restart_all(testbed: Testbed, namespace: str, kinds: Sequence[str]) -> None:
    """One after another, and one shop at a time, so as not to starve the others."""
    kube = testbed.kube
    with testbed.pacer.restarting:
        for workload in (item for kind in kinds for item in kube.items(kind, namespace)):
            if workload["spec"]["replicas"]:
                rollouts.restart(kube, Entity.of(workload))
                if testbed.stop.wait(_BETWEEN_RESTARTS):
                    raise Stopped


def _backs_off(pod: Json) -> bool:
    states = [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]
    return any(one["state"].get("waiting", {}).get("reason") in _BACKING_OFF for one in states)
