"""Records the roots that a team confirmed for a captured incident."""

import difflib
import json
from pathlib import Path

import yaml

from kubedrill.capture.truth import labelled_truth
from kubedrill.formats import paths
from kubedrill.formats.captured import CapturedFolder, Label
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER, KINDS, Entity
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import FILES, read_table
from kubedrill.scoring.matching import parse_name

_MOST_GROUPS = 3000  # With many more, the truth would be too large to be read back.


def label(
    path: Path, names: list[str], *, deleted: list[str], family: str, summary: str, replace: bool
) -> tuple[Label, list[str]]:
    """The label, and the owned objects and owners that stand for its roots."""
    folder = CapturedFolder(path)
    if folder.record.exists():
        raise BadInput(f"{path} is certified, so its roots are proven already")
    if not folder.capture.exists():
        raise BadInput(f"{path} has no {folder.capture.name}. Name one incident that `capture` wrote.")
    if folder.label.exists() and not replace:
        raise BadInput(f"{path} is labelled already. To correct its roots, add --replace.")
    namespace = folder.verified_capture().namespace
    objects = [json.loads(row["Body"]) for row in read_table(folder.snapshot / FILES["objects"])]
    shown = {_parsed(str(entity), namespace): entity for entity in map(Entity.of, objects)}

    roots = [_found(name, namespace, shown) for name in names]
    roots += [shown.get(gone := _parsed(name, namespace), gone) for name in deleted]
    if not (roots := sorted(set(roots))):
        raise BadInput("name at least one root, as in Deployment/cart")
    truth = labelled_truth(roots, objects, summary)
    if len(truth["groups"]) > _MOST_GROUPS:
        truth = _of_roots_alone(truth)
    paths.replace_file(folder.truth, yaml.safe_dump(truth, sort_keys=False))
    record = Label(
        name=path.resolve().name,
        family=family.strip().lower(),
        roots=list(map(str, roots)),
        checksums=folder.checksums(),
    )
    # Last, since it is what makes the truth count.
    paths.replace_file(folder.label, record.model_dump_json(indent=2) + "\n")
    kin = [group for group in _of_roots_alone(truth)["groups"] if not group.get("root_cause")]
    return record, [f"{group['kind']}/{group['name']}" for group in kin]


def _of_roots_alone(truth: Json) -> Json:
    roots = {group["id"] for group in truth["groups"] if group.get("root_cause")}
    aliases = [members for members in truth["aliases"] if roots & set(members)]
    kept = roots.union(*aliases)
    return truth | {"groups": [group for group in truth["groups"] if group["id"] in kept], "aliases": aliases}


def _parsed(name: str, namespace: str) -> Entity:
    short = name.count("/") == 1
    if not (entity := parse_name(f"{namespace}/{name}" if short else name)):
        raise BadInput(f"{name!r} is not of the form Kind/name or namespace/Kind/name")
    if entity.kind in KINDS and not KINDS[entity.kind].namespaced:
        return Entity(CLUSTER, entity.kind, entity.name)
    return entity


def _found(name: str, namespace: str, shown: dict[Entity, Entity]) -> Entity:
    wanted = _parsed(name, namespace)
    if wanted in shown:
        return shown[wanted]

    def likeness(other: Entity) -> float:
        """Names weigh most. Whole entities are all alike, since they share a namespace."""
        return (
            difflib.SequenceMatcher(None, wanted.name, other.name).ratio() + (other.kind == wanted.kind) / 10
        )

    near = [str(shown[one]) for one in sorted(shown, key=likeness, reverse=True)[:3] if likeness(one) > 0.6]
    raise BadInput(
        f"{wanted} is not in the snapshot."
        + (f" Did you mean {' or '.join(near)}?" if near else "")
        + f" If it had been deleted, name it with --deleted {name}."
    )
