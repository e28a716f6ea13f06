"""A team's Prometheus rules, made to watch one incident's copy of its application."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from kubedrill.apps.own.problems import Problems
from kubedrill.apps.own.reading import documents_in
from kubedrill.formats.documents import Json, read_bytes, validate
from kubedrill.formats.notes import Notes
from kubedrill.formats.scenario import Deadlines

_PAGING = ("page", "critical")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "y": 31536000}


class _Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    alert: str | None = None
    record: str | None = None
    expr: str
    lasting: str | None = Field(None, alias="for")
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class _Group(BaseModel):
    rules: list[_Rule]


class _Groups(BaseModel):
    groups: list[_Group]


def rules_in(path: Path, home: str, notes: Notes, problems: Problems) -> list[Json]:
    """Of a rule file, or of PrometheusRule resources."""
    documents: list[Any] = [one for one in documents_in(read_bytes(path), path) if one is not None]
    specs = [one.get("spec", one) if isinstance(one, dict) else one for one in documents or [None]]
    rules = [r for spec in specs for group in validate(_Groups, spec, path).groups for r in group.rules]
    for rule in rules:
        if bool(rule.alert) == bool(rule.record):
            problems.add(path, f"a rule has either `alert` or `record`, unlike that for {rule.expr}")
        elif not _selector(home).search(rule.expr):
            problems.add(
                path,
                f'{rule.alert or rule.record} must select namespace="{home}", '
                "or it would mix up the incidents that are played side by side",
            )
        wait = sum(
            int(n) * _SECONDS[unit] for n, unit in re.findall(r"(\d+)(ms|[smhdwy])", rule.lasting or "")
        )
        if rule.alert and wait >= (limit := Deadlines().alert):
            notes.say(
                f"{path}: {rule.alert} waits for {rule.lasting}, "
                f"so it cannot fire in the {limit:g} s that a fault gets"
            )
    return [rule.model_dump(by_alias=True, exclude_defaults=True) for rule in rules]


def aimed(rule: Json, home: str, namespace: str, entry: str) -> Json:
    """An alert gets all that readers expect of one: a namespace, a service, a severity and a summary."""
    labels = rule.get("labels", {}) | {"namespace": namespace}
    rule = rule | {"expr": _selector(home).sub(f'namespace="{namespace}"', rule["expr"]), "labels": labels}
    if "alert" not in rule:
        return rule
    pages = labels.get("severity", "page").lower() in _PAGING
    service = f'{{{{ or $labels.service "{entry}" }}}}'
    return rule | {
        "labels": {"service": service} | labels | {"severity": "page" if pages else "warning"},
        "annotations": {"summary": rule["alert"]} | rule.get("annotations", {}),
    }


def _selector(home: str) -> re.Pattern[str]:
    return re.compile(rf"""\bnamespace\s*=~?\s*["']{re.escape(home)}["']""")
