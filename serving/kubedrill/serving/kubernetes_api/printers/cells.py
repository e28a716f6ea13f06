"""What printers share: columns, and the spelling of ages, selectors and containers."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import NANO
from kubedrill.serving.clock import nanoseconds
from kubedrill.serving.kubernetes_api.fields import at

NONE, UNSET, UNKNOWN = "<none>", "<unset>", "<unknown>"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "y": 365 * 86400}
# Below so many of its first unit, a duration is spelled in these units.
_SPELLINGS = ((120, "s"), (10, "ms"), (180, "m"), (8, "hm"), (48, "h"), (8, "dh"), (730, "d"), (8, "yd"))

type Cells = list[object]


@dataclass(frozen=True)
class Printer:
    """A column that ends in * shows only with `-o wide`. `cells` gives all of them but the name."""

    columns: str
    cells: Callable[[Json], Cells]

    def row(self, item: Json) -> Cells:
        cells = self.cells(item)
        cells.insert(self.columns.replace("*", "").split(", ").index("Name"), at(item, "metadata.name", ""))
        return cells

    def definitions(self, rows: list[Cells]) -> list[Json]:
        names = self.columns.split(", ")
        return [
            {
                "name": name.rstrip("*"),
                "type": {int: "integer", bool: "boolean"}.get(type(cell), "string"),
                "format": "name" if name.rstrip("*") == "Name" else "",
                "description": "",
                "priority": int(name.endswith("*")),
            }
            for name, cell in zip(names, rows[0] if rows else names, strict=True)
        ]


def duration(seconds: float) -> str:
    if int(seconds) < -1:
        return "<invalid>"
    whole = max(int(seconds), 0)
    units = next((units for most, units in _SPELLINGS if whole < most * _SECONDS[units[0]]), "y")
    count, rest = divmod(whole, _SECONDS[units[0]])
    lesser = rest // _SECONDS[units[1]] if units[1:] else 0
    return f"{count}{units[0]}" + (f"{lesser}{units[1]}" if lesser else "")


def since(moment: str | None, until: str | None = None) -> str:
    if not moment:
        return UNKNOWN
    return duration(((nanoseconds(until) if until else time.time_ns()) - nanoseconds(moment)) / NANO)


def age(item: Json) -> str:
    return since(at(item, "metadata.creationTimestamp"))


def numbers(item: Json, *paths: str) -> Cells:
    return [at(item, path, 0) for path in paths]


def labels(pairs: Json | None) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted((pairs or {}).items())) or NONE


def selector(chosen: Json | None) -> str:
    terms = [(key, f"{key}={value}") for key, value in at(chosen, "matchLabels", {}).items()]
    for term in at(chosen, "matchExpressions", []):
        key, operator, values = term["key"], term["operator"], ",".join(sorted(at(term, "values", [])))
        spelled = {"Exists": key, "DoesNotExist": f"!{key}"}
        terms.append((key, spelled.get(operator, f"{key} {operator.lower()} ({values})")))
    return ",".join(text for _, text in sorted(terms, key=lambda term: term[0])) or NONE


def containers(item: Json, template: str = "spec.template") -> Cells:
    """Their names, and their images."""
    listed = at(item, f"{template}.spec.containers", [])
    return [",".join(one.get(field, "") for one in listed) for field in ("name", "image")]


def first_few(texts: Iterable[object], most: int = 3) -> str:
    listed = list(map(str, texts))
    return ",".join(listed[:most]) + (f" + {len(listed) - most} more..." if len(listed) > most else "")
