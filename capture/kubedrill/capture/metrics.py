"""Tables of metrics: what a service or its Deployment reported, and what the kubelet measured of a pod."""

import re
from collections import defaultdict
from pathlib import Path

from kubedrill.formats import snapshot
from kubedrill.formats.documents import Json

# kube-prometheus labels a series with the Service that it scraped, and these report on all other pods.
_EXPORTER = re.compile(r"(?:kubelet|cadvisor|kube-state-metrics)$")


def write_metrics(folder: Path, series: list[Json], types: dict[str, str] | None) -> None:
    """Without `types`, the source did not tell them, and their column is left empty."""
    tables: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for entry in series:
        tags = dict(entry["metric"])
        name, namespace = tags.pop("__name__"), tags.pop("namespace")
        if name.startswith("scrape_"):  # Prometheus's bookkeeping about itself.
            continue
        of_an_exporter = _EXPORTER.search(tags.get("service", "")) and tags.keys() & {"pod", "deployment"}
        service = (not of_an_exporter and tags.pop("service", None)) or tags.get("deployment", "")
        if service or "pod" not in tags:
            table = ("service", service or ("kube-state-metrics" if name.startswith("kube_") else "unnamed"))
            columns = {
                "service_name": service,
                "bucket_le": tags.pop("le", ""),
                "status_code": tags.get("http_response_status_code", ""),
                "metric_type": "" if types is None else _type(name, types),
            }
        else:
            table = ("pod", tags.pop("pod"))
            columns = {"pod_name": table[1]}
        columns |= {"metric_name": name, "namespace": namespace, "tags": str(tags)}
        # A label can hold anything, and this one becomes part of a file's name.
        tables[table[0], re.sub(r"[^A-Za-z\d_.-]", "_", table[1])[:200]] += [
            columns | {"timestamp": snapshot.timestamp(round(at * 1000) * 10**6), "value": value}
            for at, value in entry["values"]
        ]
    for (kind, subject), rows in tables.items():
        header = snapshot.SERVICE_METRIC_COLUMNS if kind == "service" else snapshot.POD_METRIC_COLUMNS
        rows.sort(key=lambda row: (row["timestamp"], row["metric_name"]))
        snapshot.write_table(folder / f"{kind}_{subject}_raw.tsv", header, rows)


def _type(name: str, types: dict[str, str]) -> str:
    return types.get(name) or types.get(re.sub("_(bucket|count|sum|total)$", "", name), "gauge")
