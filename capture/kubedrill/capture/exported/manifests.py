"""Objects and events, from manifests of before and after the change that broke things."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kubedrill.capture.exported import hindsight
from kubedrill.capture.exported.files import documents, read_each
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.own import Scope
from kubedrill.capture.recorder import Sighting
from kubedrill.capture.relevance import claimant
from kubedrill.formats import limits
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS, Entity, canonical_kind
from kubedrill.formats.errors import BadInput
from kubedrill.formats.object_files import items_of

type Key = tuple[Entity, str]  # With its API group, since two may have a kind of one name.


class Version(NamedTuple):
    item: Json
    touched: int
    late: bool  # Exported after the end, and so stripped of its status.


def version_of(item: Json, clock: Clock) -> Version:
    if not (isinstance(item, dict) and all(isinstance(x, str) and x for x in _identity(item))):
        raise ValueError("it holds something that has no kind or no metadata.name")
    if (kind := canonical_kind(item["kind"])) in KINDS:  # A `secret` is to be hidden as well.
        item["kind"] = kind
    return Version(item, hindsight.touched(item, clock), late=False)


class Manifests:
    """The objects at one time, from one or more exports. What may be of a later time is withheld."""

    def __init__(self, paths: Sequence[Path], scope: Scope, clock: Clock) -> None:
        self.met: list[Json] = []
        self.versions: dict[Key, Version] = {}
        self.events: list[Sighting] = []
        self.any_late = False
        self._scope, self._clock = scope, clock
        for path in paths:
            export = list(read_each([path], self._read, "manifests", scope.notes))
            # Times in objects are cut to seconds, so one that equals the end may lie past it.
            self.add(export, path, late=any(one.touched >= scope.end for one in export))

    def add(self, export: list[Version], path: Path, *, late: bool) -> None:
        self.met += [one.item for one in export]
        self.any_late |= late
        for one in filter(self._belongs, export):
            self._take(one._replace(late=late and hindsight.is_from_a_cluster(one.item)), path)

    def _read(self, file: Path) -> list[Version]:
        items = [item for document in documents(file) for item in items_of(document)]
        limits.require_shallow(file, items)
        return [version_of(item, self._clock) for item in items]

    def _belongs(self, version: Version) -> bool:
        item, scope = version.item, self._scope
        metadata, known = item["metadata"], KINDS.get(item["kind"])
        if known and not known.namespaced and _group(item) not in ("", known.api_version.rpartition("/")[0]):
            known = None  # A custom resource with a built-in kind's name, such as Longhorn's Node.
        if item["kind"] == "Namespace":
            return scope.owns("objects", metadata["name"])
        if item["kind"] == "PersistentVolume" and not scope.owns("objects", claimant(item)):
            return False
        if known and not known.namespaced:
            metadata.pop("namespace", None)
        elif not metadata.get("namespace") and (known or not hindsight.is_from_a_cluster(item)):
            metadata["namespace"] = scope.namespace
            if not known:
                scope.notes.add("objects of unknown scope, taken to be in the namespace", Entity.of(item))
        return scope.owns("objects", metadata.get("namespace"))

    def _take(self, version: Version, path: Path) -> None:
        item, notes, entity = version.item, self._scope.notes, Entity.of(version.item)
        if item["kind"] == "Event":
            if "involvedObject" not in item:
                notes.add("events left out as not of the form that `kubectl get events` prints", path)
            elif self._scope.covers("events", version.touched):
                self.events.append(Sighting(version.touched, "ADDED", item))
            return
        if (edited := hindsight.edited(item, self._clock)) >= self._scope.end:
            notes.add("objects left out as created or changed after --to", entity)
            return
        if version.late and not hindsight.dates_its_edits(item):
            notes.add("objects left out as exported after --to, with no managedFields to date them", entity)
            return
        if version.late or version.touched >= self._scope.end:
            notes.add("statuses left out as exported after --to", count="status" in item)
            version = Version(hindsight.without_status(item), edited, late=True)
        if hindsight.intent(self.versions.setdefault(key_of(item), version).item) != hindsight.intent(item):
            raise BadInput(f"{path} holds a second, different {entity} of the same time. Remove one of them.")


def sightings(before: Manifests, after: Manifests, scope: Scope, *, complete: bool) -> Iterator[Sighting]:
    """A version is dated by its own times. One that has none is known to hold at the start or the end."""
    for key, old in before.versions.items():
        yield Sighting(max(old.touched, scope.start), "ADDED", old.item)
        if key not in after.versions and complete and not after.any_late:
            yield Sighting(scope.end, "DELETED", old.item)
        elif key not in after.versions and after.met:
            scope.notes.add(
                "objects with no usable version in --after, shown only as they were before", key[0]
            )
    for key, new in after.versions.items():
        at = max(new.touched, scope.start) if hindsight.dates_its_edits(new.item) else scope.end
        if not hindsight.dates_its_edits(new.item):
            scope.notes.add("objects in --after with no managedFields, trusted not to show the repair")
        if not (former := before.versions.get(key)):
            yield Sighting(at, "ADDED", new.item)
        elif hindsight.intent(former.item) == hindsight.intent(new.item) and (
            new.late or former.item == new.item
        ):
            continue
        elif new.touched > former.touched and at > scope.start:
            yield Sighting(at, "MODIFIED", new.item)
        elif new.late:  # Removing a field leaves no time behind.
            scope.notes.add("objects left out as exported after --to, with a change of unknown time", key[0])
        elif 0 < new.touched < former.touched and hindsight.dates_its_edits(new.item):
            raise BadInput(f"{key[0]} is newer in --before than in --after. Are the two swapped?")
        else:
            yield Sighting(scope.end, "MODIFIED", new.item)


def key_of(item: Json) -> Key:
    return Entity.of(item), _group(item)


def _group(item: Json) -> str:
    return str(item.get("apiVersion")).rpartition("/")[0]


def _identity(item: Json) -> tuple[object, object]:
    return item.get("kind"), (item.get("metadata") or {}).get("name")
