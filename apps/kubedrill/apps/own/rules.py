"""A team's Prometheus rules, made to watch one incident's copy of its application."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from kubedrill.apps.own.reading import documents_in
from kubedrill.formats.documents import Json, read_bytes, validate
from kubedrill.formats.errors import BadInput

_PAGING = ("page", "critical")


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


def rules_in(path: Path, home: str) -> list[Json]:
    """Of a rule file, or of PrometheusRule resources."""
    documents: list[Any] = [one for one in documents_in(read_bytes(path), path) if one is not None]
    specs = [one.get("spec", one) if isinstance(one, dict) else one for one in documents or [None]]
    rules = [r for spec in specs for group in validate(_Groups, spec, path).groups for r in group.rules]
    for rule in rules:
        if bool(rule.alert) == bool(rule.record):
            raise BadInput(f"{path}: a rule has either `alert` or `record`, unlike that for {rule.expr}")
        if not _selector(home).search(rule.expr):
            raise BadInput(
                f'{path}: {rule.alert or rule.record} must select namespace="{home}", '
                "or it would mix up the incidents that are played side by side"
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
