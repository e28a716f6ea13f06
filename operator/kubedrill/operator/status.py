"""Writes the phase and the conditions of an Incident or a Trial."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER, Entity
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.incident import Part

GROUP = "kubedrill.dev"
FINAL = ("Certified", "Refused", "Skipped", "Scored", "Failed")
_SUCCESSES = ("Certified", "Scored")


def phase_of(resource: Mapping[str, Any]) -> str | None:
    phase: str | None = resource.get("status", {}).get("phase")
    return phase


def unfinished(kube: Kube, kind: str) -> list[Json]:
    """Finished ones may be many thousands, so the API does the choosing."""
    selector = ",".join(f"status.phase!={phase}" for phase in FINAL)
    return list(kube.listing(kind, query={"fieldSelector": selector})["items"])


@contextmanager
def reporting(kube: Kube, kind: str, name: str) -> Iterator["Status"]:
    """Whatever goes wrong ends up in the resource's status, where its owner is looking."""
    status = Status(kube, kind, name)
    try:
        yield status
    except Exception as error:
        expected = isinstance(error, KubedrillError | OSError)
        if not expected:
            logging.getLogger(__name__).exception("%s %s failed unexpectedly", kind, name)
        with suppress(ApiError):  # The resource or the cluster has gone.
            if isinstance(error, Stopped):
                status.phase("Pending", "it was stopped, and starts again when an operator runs")
            else:
                status.phase("Failed", str(error) if expected else repr(error))


class Status:
    """A write to a resource that was deleted raises, which is what ends the work on it."""

    def __init__(self, kube: Kube, kind: str, name: str) -> None:
        self._kube = kube
        self._entity = Entity(CLUSTER, kind, name)
        self._conditions: dict[str, Json] = {}

    def phase(self, name: str, message: str, **fields: object) -> None:
        self._condition("Ready", name in _SUCCESSES, name, message)
        self._write(phase=name, message=message, **fields)

    def first(self, message: str, version: str) -> None:
        """Pending, unless the resource has changed since that version, as when work on it has begun."""
        self._condition("Ready", False, "Pending", message)
        self._write({"resourceVersion": version}, phase="Pending", message=message)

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

    def _write(self, metadata: Json | None = None, /, **fields: object) -> None:
        status = fields | {"conditions": list(self._conditions.values())}
        self._kube.patch(self._entity, {"metadata": metadata or {}, "status": status}, subresource="status")
