"""Lines of text with their numbers, and what the readers of formats make of them."""

from collections.abc import Iterator
from itertools import count
from typing import Any, TextIO

from starsieve.errors import InvalidInput
from starsieve.messages import limits
from starsieve_agents.sources.files.problems import Mendable

Line = tuple[int, str]
# A record or the reason why there is none, with the number of its first line.
Parsed = tuple[int, Any | InvalidInput]

FENCE = "```"  # comes along with text that is copied from a chat
TOO_LONG = f"the record is larger than the limit of {limits.RECORD_BYTES:,} bytes"
UNDECODABLE = "the text is not in the expected encoding"


def numbered_lines(file: TextIO) -> Iterator[Line]:
    """Of a line past the limit only enough is kept to show that. A JSON array may rightly fill one line."""
    for number in count(1):
        line = piece = file.readline(limits.RECORD_BYTES + 1)
        if not line:
            return
        if number == 1 and not line.endswith("\n") and line.lstrip().startswith("["):
            line += file.readline()
        else:
            while piece and not piece.endswith("\n"):
                piece = file.readline(limits.RECORD_BYTES)
        yield number, line


def checked(text: str) -> str:
    """Files are decoded with `surrogateescape`, so that a bad byte costs one record and not the whole file."""
    try:
        size = len(text) if text.isascii() else len(text.encode())
    except UnicodeEncodeError:
        raise Mendable(UNDECODABLE, "encoding") from None
    if size > limits.RECORD_BYTES:
        raise InvalidInput(TOO_LONG)
    return text
