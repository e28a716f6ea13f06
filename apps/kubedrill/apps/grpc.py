"""The time that gRPC clients add to a recovery.

A client that lost its server tries again at intervals that grow by 60%, up to 120 s, each with 20% of
jitter. Between two tries it fails every call, even if the server is back.
"""

import re

from kubedrill.formats.documents import Json
from kubedrill.formats.plan import Plan

_LONGEST_INTERVAL = 120
_GROWTH = 0.6
_JITTER = 1.2
_PROTOCOL = re.compile("grpc|h2c", re.IGNORECASE)


def reconnection_seconds(plan: Plan, outage: float = float("inf")) -> int:
    """The longest that a client may wait after an outage of so many seconds. It is 0 without gRPC."""
    if not any(_serves_grpc(change.after) for change in plan.baseline if change.after):
        return 0
    # Growing intervals add up so that the next one is this share of the time gone by, and a second.
    return round(_JITTER * min(_LONGEST_INTERVAL, _GROWTH * outage + 1))


def _serves_grpc(item: Json) -> bool:
    spec = item.get("spec", {})
    if item["kind"] == "Service":
        ports = spec.get("ports", [])
        return any(_PROTOCOL.search(f"{port.get('name')} {port.get('appProtocol')}") for port in ports)
    return any(
        "grpc" in container.get(probe, {})
        for container in spec.get("template", {}).get("spec", {}).get("containers", [])
        for probe in ("livenessProbe", "readinessProbe", "startupProbe")
    )
