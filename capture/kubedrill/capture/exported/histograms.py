"""Prometheus's native histograms, as the classic series that a snapshot's tables can hold."""

from collections.abc import Iterator
from typing import Any

from kubedrill.formats.documents import Json


def classic_series(labels: Json, samples: list[Any]) -> Iterator[Json]:
    """A bucket is listed as its rule of bounds, its lower bound, its upper bound and its own count."""
    name = labels["__name__"]
    for part in ("count", "sum"):
        yield {
            "metric": labels | {"__name__": f"{name}_{part}"},
            "values": [(at, one[part]) for at, one in samples],
        }
    buckets = [
        [(float(top), float(count)) for _, _, top, count in one.get("buckets") or []] for _, one in samples
    ]
    bounds = {float(top): top for _, one in samples for _, _, top, _ in one.get("buckets") or []}
    about = labels | {"__name__": f"{name}_bucket"}
    for bound in sorted(bounds.keys() - {float("inf")}):
        counts = (sum(count for top, count in listed if top <= bound) for listed in buckets)
        values = [(at, f"{count:.15g}") for (at, _), count in zip(samples, counts, strict=True)]
        yield {"metric": about | {"le": bounds[bound]}, "values": values}
    yield {"metric": about | {"le": "+Inf"}, "values": [(at, one["count"]) for at, one in samples]}
