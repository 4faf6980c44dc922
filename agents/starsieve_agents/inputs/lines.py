"""Lines of text with their numbers, and what the readers of formats make of them."""

from collections.abc import Iterator
from typing import Any, TextIO

from starsieve import limits
from starsieve.errors import InvalidInput

Line = tuple[int, str]
# A record or the reason why there is none, with the number of its first line.
Parsed = tuple[int, Any | InvalidInput]

TOO_LONG = f"the record is larger than the limit of {limits.RECORD_BYTES:,} bytes"
UNDECODABLE = "the text is not in the expected encoding: name the file's with --encoding, such as cp1252 or utf-16"


def numbered_lines(file: TextIO) -> Iterator[Line]:
    """A line past the limit comes in pieces with one number, so that memory stays bounded."""
    number = 1
    while line := file.readline(limits.RECORD_BYTES + 2):
        yield number, line
        number += line.endswith("\n")


def checked(text: str) -> str:
    """Files are decoded with `surrogateescape`, so that a bad byte costs one record and not the whole file."""
    try:
        size = len(text) if text.isascii() else len(text.encode())
    except UnicodeEncodeError:
        raise InvalidInput(UNDECODABLE) from None
    if size > limits.RECORD_BYTES:
        raise InvalidInput(TOO_LONG)
    return text
