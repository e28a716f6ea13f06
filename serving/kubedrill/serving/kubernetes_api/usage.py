"""What metrics-server would say, for `kubectl top`. It reads the same figures of the kubelet."""

from collections import defaultdict
from collections.abc import Iterator

from kubedrill.formats.documents import Json
from kubedrill.serving.clock import rfc3339
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.resources import METRICS
from kubedrill.serving.metrics.series import SampledSeries

_CPU, _MEMORY = "_cpu_usage_seconds_total", "_memory_working_set_bytes"


def usage_objects(objects: list[Json], all_series: list[SampledSeries]) -> Iterator[Json]:
    found: dict[tuple[str, ...], dict[str, SampledSeries]] = defaultdict(dict)
    # A container that restarted may have left several series, and the newest counts.
    for series in sorted(all_series, key=lambda series: series.times[-1]):
        subject, _, metric = series.labels["__name__"].partition("_")
        names = {"container": ("namespace", "pod", "container"), "node": ("instance",)}.get(subject, ())
        found[tuple(series.labels.get(name, "") for name in names)][f"_{metric}"] = series
    for item in objects:
        metadata = {
            key: value for key, value in item["metadata"].items() if key in ("name", "namespace", "labels")
        }
        head = {"apiVersion": METRICS, "kind": f"{item['kind']}Metrics", "metadata": metadata}
        if item["kind"] == "Node" and (measured := _measured(found[metadata["name"],])):
            yield head | measured
        elif item["kind"] == "Pod":
            running = [
                one["name"] for one in at(item, "status.containerStatuses", []) if at(one, "state.running")
            ]
            each = {
                name: _measured(found[metadata.get("namespace", ""), metadata["name"], name])
                for name in running
            }
            if known := {name: one for name, one in each.items() if one}:
                first = next(iter(known.values()))
                containers = [{"name": name, "usage": one["usage"]} for name, one in known.items()]
                yield head | {
                    "timestamp": first["timestamp"],
                    "window": first["window"],
                    "containers": containers,
                }


def _measured(series: dict[str, SampledSeries]) -> Json | None:
    """As with metrics-server, there is no figure until there are two samples of the CPU's counter."""
    cpu, memory = series.get(_CPU), series.get(_MEMORY)
    if not cpu or not memory or len(cpu.times) < 2:
        return None
    seconds, used = (cpu.times[-1] - cpu.times[-2]) / 1000, cpu.values[-1] - cpu.values[-2]
    if not (used >= 0 and memory.values[-1] >= 0):
        return None
    usage = {"cpu": f"{used / seconds * 1e9:.0f}n", "memory": f"{memory.values[-1] // 1024:.0f}Ki"}
    return {"timestamp": rfc3339(cpu.times[-1] // 1000), "window": f"{seconds:g}s", "usage": usage}
