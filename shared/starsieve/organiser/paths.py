"""A topic's path as people write it: `2.1` is topic 1 inside topic 2."""

import re
from collections.abc import Sequence

from starsieve.errors import InvalidInput


def read_path(text: str) -> list[int]:
    if not re.fullmatch(r"(\d{1,9}(\.\d{1,9}){0,49})?", text):
        raise InvalidInput(f"a topic is a number, or numbers joined by dots such as 2.1, not {text!r}")
    return [int(number) for number in text.split(".") if number]


def write_path(path: Sequence[int]) -> str:
    return ".".join(map(str, path))
