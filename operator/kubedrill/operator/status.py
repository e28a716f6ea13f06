"""Writes the phase and the conditions of an Incident or a Trial."""

from datetime import UTC, datetime

from kubedrill.cluster.kube import Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER, Entity
from kubedrill.formats.incident import Part

FINAL = ("Certified", "Refused", "Scored", "Failed")
_SUCCESSES = ("Certified", "Scored")


class Status:
    """A write to a resource that was deleted raises, which is what ends the work on it."""

    def __init__(self, kube: Kube, kind: str, name: str) -> None:
        self._kube = kube
        self._entity = Entity(CLUSTER, kind, name)
        self._conditions: dict[str, Json] = {}

    def phase(self, name: str, message: str, **fields: object) -> None:
        self._condition("Ready", name in _SUCCESSES, name, message)
        self._write(phase=name, message=message, **fields)

    def judged(self, part: Part) -> None:
        self._condition(
            part.name.capitalize(), part.passed, "Proven" if part.passed else "Refuted", part.finding
        )
        self._write()

    def _condition(self, name: str, holds: bool, reason: str, message: str) -> None:
        last = self._conditions.get(name, {})
        since = (
            last["lastTransitionTime"] if last.get("status") == str(holds) else f"{datetime.now(UTC):%FT%TZ}"
        )
        condition = {"type": name, "status": str(holds), "reason": reason, "message": message}
        self._conditions[name] = condition | {"lastTransitionTime": since}

    def _write(self, **fields: object) -> None:
        status = fields | {"conditions": list(self._conditions.values())}
        self._kube.patch(self._entity, {"status": status}, subresource="status")
