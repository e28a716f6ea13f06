"""The causes that a responder names by hand, as kubectl would spell them."""

import json
from collections.abc import Sequence

from kubedrill.agent.attempt import NoAnswer
from kubedrill.formats.entity import CLUSTER, KINDS, Entity, canonical_kind
from kubedrill.formats.errors import BadInput


def parse_causes(words: Sequence[str], namespace: str) -> list[Entity]:
    """The one word `none` says that there is nothing to repair."""
    if [word.strip().lower() for word in words] == ["none"]:
        return []
    if len(words) == 2 and "/" not in "".join(words):
        words = ["/".join(words)]
    entities = [entity for word in words if (entity := _entity(word, namespace))]
    if not words or len(entities) < len(words):
        raise BadInput("Spell each as KIND/NAME, as in `cause deployment/cart networkpolicy/cart-ingress`.")
    return entities


def answer_of(causes: Sequence[str] | None) -> bytes | NoAnswer:
    if causes is None:
        return NoAnswer("no cause was named")
    return json.dumps({"contributing_factors": [{"name": name} for name in causes]}).encode()


def _entity(word: str, namespace: str) -> Entity | None:
    """kubectl prints a kind with its group, as in deployment.apps/cart."""
    if len(parts := word.strip().lower().split("/")) not in (2, 3) or not all(parts):
        return None
    if (kind := canonical_kind(parts[-2].partition(".")[0])) not in KINDS:
        return None
    return Entity(namespace if KINDS[kind].namespaced else CLUSTER, kind, parts[-1])
