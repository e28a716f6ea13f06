"""Reads and writes the phase and the conditions of an Incident, a Drill or a Trial.

kopf writes a handler's status once the handler has returned. These change all the while that it runs.
"""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.drill import Check
from kubedrill.formats.entity import CLUSTER, Entity
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.incident import Part

SUCCESSES = ("Certified", "Graded", "Scored")
FINAL = (*SUCCESSES, "Refused", "Skipped", "Failed")

_log = logging.getLogger(__name__)


class Skipped(KubedrillError):
    """The cluster lacks something that the scenario needs."""


class Condition(NamedTuple):
    name: str
    holds: bool
    message: str

    @classmethod
    def of(cls, judged: Part | Check) -> "Condition":
        return cls(judged.name.capitalize(), judged.passed, judged.finding)


def phase_of(resource: Mapping[str, Any]) -> str | None:
    phase: str | None = resource.get("status", {}).get("phase")
    return phase


def is_in_flight(resource: Mapping[str, Any]) -> bool:
    """Whether something of it may be on the cluster."""
    return phase_of(resource) not in (None, "Pending", *FINAL)


def unfinished(kube: Kube, kind: str) -> list[Json]:
    """Finished ones may be many thousands, so the API does the choosing."""
    selector = ",".join(f"status.phase!={phase}" for phase in FINAL)
    return list(kube.listing(kind, query={"fieldSelector": selector})["items"])


class Status:
    """A write to a resource that was deleted raises, which is what ends the work on it."""

    def __init__(self, kube: Kube, kind: str, name: str) -> None:
        self._kube = kube
        self._entity = Entity(CLUSTER, kind, name)
        self._conditions: dict[str, Json] = {}

    def phase(self, name: str, message: str, **fields: object) -> None:
        self._condition(Condition("Ready", name in SUCCESSES, message), name)
        self._write(phase=name, message=message, **fields)

    def first(self, message: str, version: str) -> None:
        """Pending, unless the resource has changed since that version, as when work on it has begun."""
        self._condition(Condition("Ready", False, message), "Pending")
        self._write({"resourceVersion": version}, phase="Pending", message=message)

    def judged(self, condition: Condition) -> None:
        self._condition(condition, "Proven" if condition.holds else "Refuted")
        self._write()

    def ended_by(self, error: Exception) -> None:
        """Whatever goes wrong ends up in the status, where the resource's owner is looking."""
        if isinstance(error, Stopped):
            phase, message = "Pending", "it was stopped, and starts again when an operator runs"
        elif isinstance(error, KubedrillError | OSError):
            phase, message = "Skipped" if isinstance(error, Skipped) else "Failed", str(error)
        else:
            _log.error("%s failed unexpectedly", self._entity, exc_info=error)
            phase, message = "Failed", repr(error)
        try:
            self.phase(phase, message)
        except ApiError as refusal:
            if refusal.status != 404:
                raise

    def _condition(self, condition: Condition, reason: str) -> None:
        last, holds = self._conditions.get(condition.name, {}), str(condition.holds)
        since = last["lastTransitionTime"] if last.get("status") == holds else f"{datetime.now(UTC):%FT%TZ}"
        self._conditions[condition.name] = {
            "type": condition.name,
            "status": holds,
            "reason": reason,
            "message": condition.message,
            "lastTransitionTime": since,
        }

    def _write(self, metadata: Json | None = None, /, **fields: object) -> None:
        status = fields | {"conditions": list(self._conditions.values())}
        self._kube.patch(self._entity, {"metadata": metadata or {}, "status": status}, subresource="status")
