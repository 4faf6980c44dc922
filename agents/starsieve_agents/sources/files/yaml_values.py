"""Values from YAML 1.2, in which the language `no` is a word."""

from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode
from ruamel.yaml.error import YAMLError

from starsieve.errors import InvalidInput

# Under these keys, 737 and 1.10 are words and not numbers.
WORDS = ("id", "keywords", "query", "must", "must_not", "always")
LARGEST_EXPANSION = 5_000_000  # values, with every alias counted in full


def load_yaml(text: str) -> list[Any]:
    yaml = YAML(typ="safe", pure=True)
    try:
        documents = list(yaml.compose_all(text))
        if sum(_prepare(document, {}) for document in documents) > LARGEST_EXPANSION:
            raise InvalidInput(f"its aliases expand to more than {LARGEST_EXPANSION:,} values")
        return [yaml.constructor.construct_document(document) for document in documents]
    except YAMLError as error:
        cause = str(error).partition("To suppress this check")[0].replace('in "<unicode string>",', "at")
        raise InvalidInput(f"not valid YAML: {cause}") from None


def _prepare(node: Node, sizes: dict[tuple[int, bool], int], words: bool = False) -> int:
    """Keeps words, dates and codes such as 007 as they are written. Gives the number of values in the node."""
    if isinstance(node, ScalarNode):
        kind = str(node.tag).rpartition(":")[2]
        code = kind == "int" and node.value != "0" and (node.value.startswith("0") or "_" in node.value)
        if code or kind == "timestamp" or (words and kind in ("int", "float", "bool")):
            node.tag = "tag:yaml.org,2002:str"
        return 1
    if (id(node), words) not in sizes:
        if isinstance(node, MappingNode):
            inner = [
                _prepare(key, sizes, True) + _prepare(value, sizes, key.value in WORDS) for key, value in node.value
            ]
        else:
            inner = [_prepare(item, sizes, words) for item in node.value]
        sizes[id(node), words] = 1 + sum(inner)
    return sizes[id(node), words]
