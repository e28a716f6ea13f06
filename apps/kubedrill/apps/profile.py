"""How the application of a plan is run. A stored plan is played without the folder that it was drawn from."""

from dataclasses import dataclass, field
from pathlib import Path

from kubedrill.apps import retail, shop
from kubedrill.formats.application import BooksScript, DataCheck, Invariant, StoreScript
from kubedrill.formats.documents import Json
from kubedrill.formats.paths import shipped
from kubedrill.formats.plan import HelmRelease, Plan

_REPLICAS = "kube_deployment_spec_replicas"


@dataclass(frozen=True)
class Profile:
    title: str
    # Its manifests are ours. They name no real host, and hold credentials in Secrets alone.
    trusted: bool
    data_check: DataCheck | None
    awaited_kinds: tuple[str, ...]  # Workloads of these kinds must be ready before its users come.
    pods_at_once: int | None = None  # None where a pod may need a later one in order to become ready.
    awaited_metrics: tuple[str, ...] = ()  # What its alerts need, beside the metrics of every application.
    alert_rules: list[Json] = field(default_factory=list)
    images: str | None = None  # The name of its own images' store, in the cache.
    release: HelmRelease | None = None
    calls: list[tuple[str, str]] = field(default_factory=list)  # Those that no span would show.
    # A repair must outlast a restart of these. The shop's StatefulSets are noise, which never becomes ready.
    restarted_kinds: tuple[str, ...] = ("Deployment",)
    books: BooksScript | None = None
    invariants: list[Invariant] = field(default_factory=list)
    handbook: Path | None = None  # What a responder is told of it.
    store_views: list[StoreScript] = field(default_factory=list)  # Their output is part of its snapshots.

    @property
    def told(self) -> Json:
        """What the ledger keeps of each customer's journey."""
        captures: Json = {one.acknowledged: [] for one in self.invariants if one.acknowledged}
        return captures | (self.books.told if self.books else {})


def profile_of(plan: Plan) -> Profile:
    if plan.expert and not plan.app:
        return Profile(
            retail.Retail.title,
            True,
            retail.description().data_check,
            ("Deployment",),
            5,
            awaited_metrics=(_REPLICAS, "orders_late"),
            books=retail.books(),
            invariants=retail.description().invariants,
            handbook=shipped("manifests") / "retail/handbook.md",
            store_views=retail.store_views(),
        )
    if not (own := plan.app):
        # Its only StatefulSets are the noise of a hard incident, which never becomes ready.
        check = shop.description().data_check
        return Profile(
            shop.Shop.title,
            True,
            check,
            ("Deployment",),
            5,
            awaited_metrics=(_REPLICAS,),
            books=shop.books(),
            handbook=shipped("manifests") / "shop/handbook.md",
        )
    has_deployment = any(change.entity.kind == "Deployment" for change in plan.baseline)
    return Profile(
        own.name,
        False,
        own.data_check,
        tuple(
            kind for kind in ("Deployment", "ReplicationController", "StatefulSet") if kind in plan.kinds()
        ),
        awaited_metrics=("probe_requests_total", *([_REPLICAS] if has_deployment else [])),
        alert_rules=own.rules,
        images=own.images,
        release=own.release,
        calls=own.calls,
        invariants=own.invariants,
        restarted_kinds=("Deployment", "StatefulSet"),
    )
