"""YAML with the types of version 1.2. PyYAML's own would read the language `no` as false, and 010 as 8."""

import re
from typing import Any

import yaml

from starsieve.errors import InvalidInput

PLAIN_TYPES = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)?\.[0-9]+([eE][-+][0-9]+)?",
    "merge": r"<<",
}
WORDS = ("keywords", "must", "must_not", "always")  # here 737 and 1.10 are words, not numbers
LARGEST_EXPANSION = 5_000_000  # values, with every alias counted in full


class Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{name}", re.compile(f"({pattern})$")) for name, pattern in PLAIN_TYPES.items()]
    }

    def construct_document(self, node: yaml.Node) -> Any:
        if _size(node, {}) > LARGEST_EXPANSION:
            raise InvalidInput(f"its aliases expand to more than {LARGEST_EXPANSION:,} values")
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        for key, value in node.value:
            if key.value in WORDS:
                _keep_as_written(value)
        return super().construct_mapping(node, deep)


def load_yaml(text: str) -> list[Any]:
    try:
        return list(yaml.load_all(text, Loader))
    except yaml.YAMLError as error:
        raise InvalidInput(f"not valid YAML: {error}".replace('in "<unicode string>",', "at")) from None


def _keep_as_written(node: yaml.Node) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _keep_as_written(item)
    elif node.tag.endswith((":int", ":float", ":bool")):
        node.tag = "tag:yaml.org,2002:str"


def _size(node: yaml.Node, known: dict[int, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in known:
        children = node.value if isinstance(node, yaml.SequenceNode) else [value for _, value in node.value]
        known[id(node)] = 1 + sum(_size(child, known) for child in children)
        if isinstance(node, yaml.MappingNode):
            _refuse_repeated_keys(node)
    return known[id(node)]


def _refuse_repeated_keys(node: yaml.MappingNode) -> None:
    """PyYAML keeps the last: a forgotten dash would silently drop a profile."""
    seen = set()
    for key, _ in node.value:
        if (name := str(key.value)) in seen:
            raise InvalidInput(f"line {key.start_mark.line + 1}: the key `{name}` is given twice")
        seen.add(name)
