"""A rule-based investigator: from the alerts, along failing calls, to the change that explains them."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

type Json = dict[str, Any]

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
# Controllers write these, as a result of what people do to other objects.
DERIVED = ("Pod", "ReplicaSet", "EndpointSlice", "PersistentVolume")


class Lead(NamedTuple):
    weight: int
    name: str
    reasoning: str
    evidence: str


@dataclass
class History:
    name: str
    kind: str
    versions: list[Json]
    changed: bool

    @property
    def short(self) -> str:
        return self.name.rsplit("/", 1)[1]


def rows(file: str) -> Iterator[dict[str, str]]:
    csv.field_size_limit(2**31 - 1)
    with Path(file).open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        yield from csv.DictReader(stream, delimiter="\t")


def histories() -> list[History]:
    found: dict[str, History] = {}
    start = None
    for row in rows("k8s_objects_raw.tsv"):
        item, start = json.loads(row["Body"]), start or row["Timestamp"]
        name = f"{item['metadata'].get('namespace', 'cluster')}/{item['kind']}/{item['metadata']['name']}"
        history = found.setdefault(name, History(name, item["kind"], [item], row["Timestamp"] != start))
        history.changed |= "DELETED" in row["LogAttributes"] or intent(item) != intent(history.versions[-1])
        history.versions.append(item)
    return [history for history in found.values() if history.kind not in DERIVED]


def intent(item: Json) -> Json:
    rest = {key: value for key, value in item.items() if key not in ("metadata", "status")}
    return rest | {"labels": item["metadata"].get("labels")}


def alerting_services() -> set[str]:
    files = sorted(Path("alerts").glob("alerts_at_*.json"))
    alerts = json.loads(files[-1].read_bytes()) if files else []
    firing = [alert["labels"] for alert in alerts if alert["state"] == "firing"]
    return {labels.get("service") or labels.get("service_name") for labels in firing} - {None}


def deepest_failures(alerting: set[str]) -> list[Json]:
    """The failing calls that the alerting services depend on, whose callee has no failing call of its own."""
    topology = Path("topology.json")  # ITBench's folders have none.
    edges = json.loads(topology.read_bytes())["edges"] if topology.exists() else []
    reached = set(alerting)
    while more := {edge["target"] for edge in edges if edge["source"] in reached} - reached:
        reached |= more
    failing = [edge for edge in edges if edge["errors"] and edge["source"] in reached]
    return [edge for edge in failing if edge["target"] not in {other["source"] for other in failing}]


def selects(selector: Json, labels: Json) -> bool:
    terms = [(key, "In", [value]) for key, value in selector.get("matchLabels", {}).items()]
    terms += [(t["key"], t["operator"], t.get("values")) for t in selector.get("matchExpressions", [])]
    return all(
        (labels.get(key) in values if values else key in labels) == (operator in ("In", "Exists"))
        for key, operator, values in terms
    )


def leads() -> Iterator[Lead]:
    objects = histories()
    changed = [history for history in objects if history.changed]
    workloads = {history.short: history for history in objects if history.kind in WORKLOADS}
    events = [json.loads(row["Body"])["object"] for row in rows("k8s_events_raw.tsv")]
    alerting = alerting_services()
    failures = deepest_failures(alerting)
    suspects = alerting | {edge[end] for edge in failures for end in ("source", "target")}

    for event in (event for event in events if event.get("type") == "Warning"):
        involved, message = event["involvedObject"]["name"], event.get("message", "")
        owner = max(
            (name for name in workloads if f"{involved}-".startswith(f"{name}-")), key=len, default=""
        )
        if owner not in suspects:
            continue
        for history in objects:
            if blamed(history, message):
                yield Lead(90 + history.changed, history.name, f"A warning about {owner} blames it.", message)
        if workloads[owner].changed:
            yield Lead(60, workloads[owner].name, "It changed, and its pods are failing.", message)
        else:
            yield Lead(20, workloads[owner].name, "Its pods are failing.", message)

    for edge in failures:
        call = f"{edge['errors']} of {edge['calls']} calls from {edge['source']} to {edge['target']} failed"
        ends = [workloads[edge[end]] for end in ("source", "target") if edge[end] in workloads]
        for history in changed:
            if any(governs(history, end) for end in ends):
                yield Lead(70, history.name, "It changed, and the deepest failing call depends on it.", call)
        for end in ends:
            yield Lead(50 if end.changed else 10, end.name, "It is an end of the deepest failing call.", call)

    for name in alerting & workloads.keys():
        yield Lead(
            30 if workloads[name].changed else 5, workloads[name].name, "An alert names it.", "alerts/"
        )


def blamed(history: History, message: str) -> bool:
    """Whether a message names the object with its kind, as in `exceeded quota: x` or `secret "x"`."""
    word = "quota" if history.kind == "ResourceQuota" else history.kind
    return bool(re.search(rf"{word}:? ['\"]?{re.escape(history.short)}(?![\w-])", message, re.IGNORECASE))


def governs(history: History, workload: History) -> bool:
    template = workload.versions[-1]["spec"]["template"]
    labels = template["metadata"].get("labels", {})
    if history.kind == "NetworkPolicy":
        return any(selects(version["spec"].get("podSelector", {}), labels) for version in history.versions)
    if history.kind == "Service":
        selectors = [version["spec"].get("selector") for version in history.versions]
        return any(selector and selects({"matchLabels": selector}, labels) for selector in selectors)
    return history.kind in ("ConfigMap", "Secret", "ServiceAccount") and f'"{history.short}"' in json.dumps(
        template
    )


def main() -> None:
    ranked = sorted(set(leads()), reverse=True)
    for lead in ranked[:10]:
        print(f"{lead.weight:3} {lead.name}: {lead.reasoning} [{lead.evidence}]")
    factors = [
        {"name": lead.name, "reasoning": lead.reasoning, "evidence": lead.evidence} for lead in ranked[:1]
    ]
    Path("agent_output.json").write_text(json.dumps({"contributing_factors": factors}, indent=2))


if __name__ == "__main__":
    main()
