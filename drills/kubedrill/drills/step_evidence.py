"""Whether what a step printed shows the evidence that a scenario names for a root."""

import re

from kubedrill.apps.own.fitting import mappings_in
from kubedrill.formats.documents import Json
from kubedrill.formats.plan import Root
from kubedrill.formats.scenario import Evidence

_FIELD = re.compile(r'"([\w./-]+)":"?([^"]*)"?')
# `kubectl describe` does not print the kind, but each has a line of its own.
_DESCRIBED = {
    "ConfigMap": "^BinaryData$",
    "Deployment": "^StrategyType:",
    "LimitRange": "^Type +Resource +Min",
    "NetworkPolicy": "^ +PodSelector:",
    "PersistentVolumeClaim": "^Used By:",
    "ResourceQuota": "^Resource +Used +Hard",
    "Role": "^PolicyRule:",
    "RoleBinding": "^Subjects:",
    "Secret": r"^\S+: +\d+ bytes$",
    "Service": "^Session Affinity:",
    "ServiceAccount": "^Image pull secrets:",
    "StatefulSet": "^Update Strategy:",
}


def label(root: Root) -> str:
    return f"{root.change.entity.kind}/{root.change.entity.name}"


def shown(root: Root, output: str) -> str:
    """The pieces that it shows, in words. Empty if there is none."""
    return " and ".join(
        f"{piece.source} ({', '.join(piece.contains) or piece.about})"
        for piece in root.evidence
        if (_shows_object(root, piece, output) if piece.source == "objects" else _shows_record(piece, output))
    )


def _shows_record(piece: Evidence, output: str) -> bool:
    """An event, a log line or a span is one line. Whose it is, kubectl often does not print."""
    wanted = [_pattern(text) for text in piece.contains] or [_name(piece)]
    return any(all(one.search(line) for one in wanted) for line in output.splitlines())


def _shows_object(root: Root, piece: Evidence, output: str) -> bool:
    """Its name in a list is not enough, unless it is the fault that it exists."""
    change, is_root = root.change, piece.about == label(root)
    name, kind = _name(piece).pattern if piece.about else "", (piece.about or "").partition("/")[0]
    of_kind = rf'^ {{0,2}}kind: {kind}$|^( {{4}}| {{12}})"kind": "{kind}"'
    whole = [
        re.compile(rf'(?m)^(Name:| {{2,4}}name:| +"name":) +"?{name}(?!-)'),
        re.compile(f"(?m){of_kind}|{_DESCRIBED.get(kind, of_kind)}"),
    ]
    if piece.contains or (is_root and change.before is None):
        ways = [[re.compile(name), *map(_pattern, piece.contains)]]
        # `kubectl describe` has words of its own for the fields, but shows their values.
        if is_root and change.before and (new := _described(change.after) - _described(change.before)):
            ways.append([*whole, *map(_pattern, new)])
    elif is_root and change.after is None:
        ways = [[re.compile(rf'(?i){change.entity.kind}\S* "{name}" not found')]]
    else:
        ways = [whole]
    return any(all(one.search(part) for one in way) for way in ways for part in _objects(output))


def _described(item: Json | None) -> set[str]:
    """The texts in its spec, and its read-only mounts."""
    parts = list(mappings_in((item or {}).get("spec")))
    mounts = (one for one in parts if one.get("readOnly") and "mountPath" in one)
    texts = {value for one in parts for value in one.values() if isinstance(value, str) and value}
    return texts | {f"{one['mountPath']} from {one['name']} (ro" for one in mounts}


def _objects(output: str) -> list[str]:
    """Splits a list that `describe`, `-o yaml` or `-o json` printed, so that two do not pass for one."""
    return re.split(r'(?m)^(?=Name: |(?:- )?apiVersion: | {4}(?: {8})?"apiVersion": )', output)


def _name(piece: Evidence) -> re.Pattern[str]:
    """With its pods' endings, too."""
    return re.compile(rf"(?<![\w-]){re.escape((piece.about or '').rpartition('/')[2])}(?!\w)")


def _pattern(text: str) -> re.Pattern[str]:
    """A scenario spells a field as JSON does. `"exitCode":137` is also `Exit Code: 137`."""
    if field := _FIELD.fullmatch(text):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ?", re.escape(field[1]))
        return re.compile(rf'\b{name}"?[:=]\s*"?{re.escape(field[2])}(?![\w-])', re.IGNORECASE)
    bare = text[1:-1] if re.fullmatch(r'"[^"]+"', text) else text.removesuffix("\\n")
    pattern = re.escape(bare).replace('"', r'\\?"')
    # 403 is not a part of a longer number, or of an ID.
    before, after = r"(?<![\w.])" * bare[:1].isdigit(), r"(?!\w)" * (bare[-1:].isdigit() or bare != text)
    return re.compile(before + pattern + after)
