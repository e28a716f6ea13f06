"""What was understood of a team's application, in sentences that its owner can check."""

from kubedrill.apps.own.entry import Backends
from kubedrill.apps.own.topology import Dependency, Topology, name_of
from kubedrill.formats.application import FILE, Description, Workload


def outline(
    described: Description[Workload], topology: Topology, ways: Backends, calls: list[Dependency]
) -> list[str]:
    through = f"through Ingress {described.entry.ingress} " if described.entry.ingress else ""
    lines = [
        f"Users enter {through}at Service {name_of(service)}, port {port['port']}."
        for service, port in ways.services
    ]
    lines += [_told(call, described) for call in calls]
    reached = topology.reached([*(service for service, _ in ways.services), *(one.service for one in calls)])
    if apart := [name_of(one) for one in topology.workloads if one not in reached]:
        lines.append(
            f"No request is known to reach {', '.join(apart)}. "
            f"If one does, state the call under `workloads` in {FILE}."
        )
    return lines


def _told(call: Dependency, described: Description[Workload]) -> str:
    assert call.caller
    if name_of(call.caller) in described.workloads or not call.setting:
        reason = f"as {FILE} states"
    else:
        reason = f"since its address is in {call.setting.holder['kind']} {name_of(call.setting.holder)}"
    return f"{name_of(call.caller)} calls {name_of(call.service)} on port {call.port['port']}, {reason}."
