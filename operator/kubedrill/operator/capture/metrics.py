"""Tables of metrics: what a service or its Deployment reported, and what the kubelet measured of a pod."""

import re
from collections import defaultdict
from pathlib import Path

from kubedrill.formats import snapshot
from kubedrill.formats.documents import Json


def write_metrics(folder: Path, series: list[Json], types: dict[str, str]) -> None:
    tables: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for entry in series:
        tags = dict(entry["metric"])
        name, namespace = tags.pop("__name__"), tags.pop("namespace")
        if name.startswith("scrape_"):  # Prometheus's bookkeeping about itself.
            continue
        if service := tags.pop("service", None) or tags.get("deployment"):
            table = ("service", service)
            columns = {
                "service_name": service,
                "bucket_le": tags.pop("le", ""),
                "status_code": tags.get("http_response_status_code", ""),
                "metric_type": types.get(name)
                or types.get(re.sub("_(bucket|count|sum|total)$", "", name), "gauge"),
            }
        else:
            table = ("pod", tags.pop("pod"))
            columns = {"pod_name": table[1]}
        columns |= {"metric_name": name, "namespace": namespace, "tags": str(tags)}
        tables[table] += [
            columns | {"timestamp": snapshot.timestamp(round(at * 1000) * 10**6), "value": value}
            for at, value in entry["values"]
        ]
    for (kind, subject), rows in tables.items():
        header = snapshot.SERVICE_METRIC_COLUMNS if kind == "service" else snapshot.POD_METRIC_COLUMNS
        rows.sort(key=lambda row: (row["timestamp"], row["metric_name"]))
        snapshot.write_table(folder / f"{kind}_{subject}_raw.tsv", header, rows)
