"""How large and how deep input may be. Each is far above real use, and is stated in docs/limits.md."""

import re
from typing import Any

import yaml

from kubedrill.formats.errors import BadInput

MIB = 1 << 20

FILE_BYTES = 64 * MIB
JSON_DEPTH = 100  # Above YAML's, since a record holds parts of a scenario.
YAML_BYTES = MIB
YAML_DEPTH = 50
YAML_VALUES = 50_000
YAML_NUMBER_LENGTH = 100
PLAN_BYTES = MIB  # One that is not drawn by the operator travels in a resource.
ANSWER_BYTES = MIB
ANSWER_NAMES = 5000
OBJECTS_OF_A_KIND = 20_000
CAPTURED_SAMPLES = 500_000
RUNBOOK_BYTES = MIB
RUNBOOK_STEPS = 200
STEP_SECONDS = 1800
FILTER_LENGTH = 1000
SNAPSHOT_BYTES = 16 * 1024 * MIB
SNAPSHOT_ENTRIES = 10_000
SNAPSHOT_DEPTH = 8
ROW_CHARACTERS = 16 * MIB

_ENDLESS = "an alias holds itself, and so has no end"


def past(source: object, what: str) -> BadInput:
    return BadInput(f"{source} is past a limit: {what}")


def require_size(source: object, size: int, limit: int) -> None:
    if size > limit:
        raise past(source, f"it is larger than {limit // MIB} MiB")


def too_deep(source: object, limit: int) -> BadInput:
    return past(source, f"it is nested more than {limit} deep")


def require_shallow(source: object, document: object) -> None:
    level = [document]
    for _ in range(JSON_DEPTH + 1):
        containers = [one for one in level if isinstance(one, (dict, list))]
        if not containers:
            return
        level = [inner for one in containers for inner in (one.values() if isinstance(one, dict) else one)]
    raise too_deep(source, JSON_DEPTH)


def require_bounded(content: bytes, source: object) -> None:
    """Of YAML with any number of documents."""
    try:
        loader = BoundedLoader(content, source)
        while loader.check_node():
            loader.get_node()
    except yaml.YAMLError as error:
        raise not_yaml(source, error) from error


def require_few_aliases(content: bytes, source: object) -> None:
    """A cluster's export may be of any size. Only its depth and what its aliases add are limited."""
    values = characters = added_values = added_characters = 0
    begun: list[tuple[str | None, int, int]] = []  # Each open collection's anchor, and the counts before it.
    sizes: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(content, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            begun.append((event.anchor, values, characters))
            values += 1
            if len(begun) > JSON_DEPTH:
                raise too_deep(source, JSON_DEPTH)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = begun.pop()
            sizes[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == anchor for anchor, _, _ in begun):
                raise past(source, _ENDLESS)
            more, longer = sizes.get(event.anchor, (0, 0))
            values, added_values = values + more, added_values + more
            characters, added_characters = characters + longer, added_characters + longer
            if added_values > YAML_VALUES:
                raise past(source, f"written out, its aliases are more than {YAML_VALUES} values")
            if added_characters > YAML_BYTES:
                raise past(source, f"written out, its aliases are larger than {YAML_BYTES // MIB} MiB")


def not_yaml(source: object, error: Exception) -> BadInput:
    detail = re.sub(r'in "<\w+ string>",', "at", str(error))
    return BadInput(f"{source} is not YAML: {detail}")


class BoundedLoader(yaml.SafeLoader):
    """Measures a document as it would be with its aliases written out, and stops at the first limit."""

    def __init__(self, content: bytes | str, source: object) -> None:
        require_size(source, len(content), YAML_BYTES)
        super().__init__(content)
        self._source = source
        self._depth = self._values = self._characters = 0
        self._measured: dict[yaml.Node, tuple[int, int, int]] = {}  # Values, characters and height.

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        values, characters = self._values, self._characters
        self._depth += 1
        self._require_room(0)
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        assert node
        if is_alias:
            if node not in self._measured:
                raise past(self._source, _ENDLESS)
            self._values += self._measured[node][0]
            self._characters += self._measured[node][1]
        else:
            height = self._count(node)
            self._measured[node] = (self._values - values, self._characters - characters, height)
        self._depth -= 1
        self._require_room(self._measured[node][2])
        return node

    def _count(self, node: yaml.Node) -> int:
        """Adds the node itself, whose children are counted already, and gives its height."""
        self._values += 1
        if isinstance(node, yaml.ScalarNode):
            self._characters += len(node.value)
            # Reading a number takes a time that grows with the square of its length.
            if node.tag.endswith((":int", ":float")) and len(node.value) > YAML_NUMBER_LENGTH:
                raise past(self._source, f"a number is longer than {YAML_NUMBER_LENGTH} characters")
            return 1
        pairs = node.value if isinstance(node, yaml.MappingNode) else [node.value]
        return 1 + max((self._measured[child][2] for pair in pairs for child in pair), default=0)

    def _require_room(self, height: int) -> None:
        if self._depth + height > YAML_DEPTH:
            raise too_deep(self._source, YAML_DEPTH)
        if self._values > YAML_VALUES:
            raise past(self._source, f"with any aliases written out, it has more than {YAML_VALUES} values")
        require_size(f"{self._source}, with its aliases written out,", self._characters, YAML_BYTES)
