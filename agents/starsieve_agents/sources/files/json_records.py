"""Records in JSON: one a line, or laid out freely as an array or a run of objects."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile

from starsieve.errors import InvalidInput
from starsieve_agents.pipeline.decoding import decode
from starsieve_agents.sources.files.lines import FENCE, Line, Parsed, checked, numbered_lines

# An array of objects, or an object that goes on in the next line.
FREE_LAYOUT = re.compile(r"\s*(\[\s*(\{|\]|$)|\{\s*$)")
ASIDES = ("//", FENCE)
BETWEEN_RECORDS = re.compile(r"[\s,]*")


def json_records(lines: Iterator[Line], one_a_line: bool) -> Iterator[Parsed]:
    """The first line shows the layout. Where it is broken, `one_a_line` decides."""
    lines = ((number, "\n" if line.startswith(ASIDES) else line) for number, line in lines)
    first = next(dropwhile(lambda line: line[1].isspace(), lines), None)
    if first is None:
        return
    number, text = first
    unfinished = not one_a_line and text.rstrip().endswith((",", "[", "{"))
    if FREE_LAYOUT.match(text) or unfinished:
        yield from _free_layout(text + "".join(line for _, line in lines), number)
    else:
        yield from _one_a_line(chain([first], lines))


def json_values(text: str) -> Iterator[Parsed]:
    """Like `json_records`, but the first bad record raises InvalidInput."""
    for line, value in json_records(numbered_lines(io.StringIO(text, newline=None)), one_a_line=False):
        if isinstance(value, InvalidInput):
            raise InvalidInput(f"line {line}: {value}")
        yield line, value


def _one_a_line(lines: Iterable[Line]) -> Iterator[Parsed]:
    return (_parsed(number, line) for number, line in lines if not line.isspace())


def _free_layout(text: str, number: int) -> Iterator[Parsed]:
    """Finds where each record ends, so that a bad one has a line number and the others go on."""
    find_end, start, end, in_array = json.JSONDecoder(strict=False, parse_int=str).raw_decode, 0, 0, False
    while gap := BETWEEN_RECORDS.match(text, end):
        number += text.count("\n", start, gap.end())
        start = gap.end()
        if start == len(text):
            break
        if text[start] == ("]" if in_array else "["):
            in_array, end = not in_array, start + 1
            continue
        try:
            _, end = find_end(text, start)
        except (ValueError, RecursionError) as error:
            yield number, InvalidInput(f"not valid JSON, so the rest of the file is not read: {error}")
            return
        yield _parsed(number, text[start:end])
    if in_array:
        yield number, InvalidInput("the array is never closed: the file may be cut short")


def _parsed(number: int, text: str) -> Parsed:
    try:
        return number, decode(checked(text).encode())
    except InvalidInput as error:
        return number, error
