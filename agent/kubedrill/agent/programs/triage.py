"""A rule-based investigator: from the alerts, along failing calls, to the change that explains them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .objects import History, Json, governs
from .reading import Snapshot


class Lead(NamedTuple):
    weight: int
    name: str
    reasoning: str
    evidence: str


def ranked(snapshot: Snapshot) -> list[Lead]:
    """The first is its answer."""
    return sorted(set(_leads(snapshot)), reverse=True)


def _deepest_failures(snapshot: Snapshot) -> list[Json]:
    """The failing calls that the alerting services depend on, whose callee has no failing call of its own."""
    edges, reached = snapshot.edges, set(snapshot.alerting)
    while more := {edge["target"] for edge in edges if edge["source"] in reached} - reached:
        reached |= more
    failing = [edge for edge in edges if edge["errors"] and edge["source"] in reached]
    return [edge for edge in failing if edge["target"] not in {other["source"] for other in failing}]


def _leads(snapshot: Snapshot) -> Iterator[Lead]:
    objects, changed, workloads = snapshot.objects, snapshot.changed, snapshot.workloads
    alerting, failures = snapshot.alerting, _deepest_failures(snapshot)
    suspects = alerting | {edge[end] for edge in failures for end in ("source", "target")}

    for event in snapshot.warnings:
        involved, message = event["involvedObject"]["name"], event.get("message", "")
        owner = max(
            (name for name in workloads if f"{involved}-".startswith(f"{name}-")), key=len, default=""
        )
        if owner not in suspects:
            continue
        for history in objects:
            if _blamed(history, message):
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


def _blamed(history: History, message: str) -> bool:
    """Whether a message names the object with its kind, as in `exceeded quota: x` or `secret "x"`."""
    word = "quota" if history.kind == "ResourceQuota" else history.kind
    return bool(re.search(rf"{word}:? ['\"]?{re.escape(history.short)}(?![\w-])", message, re.IGNORECASE))
