"""A snapshot's `cluster/` folder: what kubectl and Prometheus showed at capture, and ITBench's files lack."""

from typing import Literal

from kubedrill.formats.documents import Json, Strict

STATE_FILE = "cluster/state.json"
OUTPUT_FILE = "cluster/output.tsv"
# Each line as its container printed it, from the container's start.
OUTPUT_COLUMNS = ("Timestamp", "Namespace", "Pod", "Container", "Line")


class ClusterRecord(Strict):
    version: Literal[1] = 1
    objects: list[Json] = []  # Events from before the snapshot's start, and kinds that have no history.
    rules: list[Json] = []  # Prometheus's groups of rules.
    ended_series: list[dict[str, str]] | None = None  # The labels of those that had ceased by the capture.
    node_series: list[Json] = []  # Each node's CPU and memory, as a range query gives them.
