"""Records in CSV or TSV. The header row is found by its column names, and shows the separator."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from starsieve.errors import InvalidInput
from starsieve.messages import limits
from starsieve.messages.paths import plain_name
from starsieve.text.markup import as_text
from starsieve_agents.sources.files.lines import FENCE, Line, Parsed, checked
from starsieve_agents.sources.files.names import Names
from starsieve_agents.sources.files.problems import Mendable

HEADER_LINES = 30  # how far down titles and export details may push the header
NO_SEPARATOR = "\x1f"
SEPARATORS = f"{NO_SEPARATOR},;\t|"

csv.field_size_limit(limits.RECORD_BYTES)


class Header(NamedTuple):
    known: int  # how many of its columns a document is made from
    named: bool  # whether its content is under a field's own name or the mapping's, and not under a usual one
    columns: list[str]
    separator: str


def header_in(line: str, names: Names, separators: str) -> Header | None:
    """The line as a header, if it names a column that holds content."""
    readings = (_as_header(line[:100_000], separator, names) for separator in separators)
    return max(filter(None, readings), key=_rank, default=None)


class Table:
    """Raises InvalidInput if there are lines but no header."""

    def __init__(self, lines: Iterator[Line], names: Names, separators: str = SEPARATORS) -> None:
        self._lines = lines
        self._ahead: deque[Line] = deque()  # read from the file, and still to be parsed
        self._taken: list[Line] = []  # the lines of the row in hand
        self.header = self._find_header(names, separators)
        self._keys = _keys(self.header.columns)

    def __iter__(self) -> Iterator[Parsed]:
        rows = self._rows()
        while True:
            self._taken.clear()
            try:
                cells = next(rows, None)
            except csv.Error as error:
                # A stray quote has swallowed the lines below it: give them back.
                self._ahead.extendleft(reversed(self._taken[1:]))
                del self._taken[1:]
                rows, cells = self._rows(), self._taken[0][1].split("\t")
                # Many programs write tab-separated text without any quoting.
                if self.header.separator != "\t" or len(cells) != len(self.header.columns):
                    yield (
                        self._taken[0][0],
                        InvalidInput(f"the row's quotes do not pair up, or it is too long: {error}"),
                    )
                    continue
            if cells is None:
                return
            if any(cells := [cell.strip() for cell in cells]) and cells not in (self.header.columns, [FENCE]):
                yield self._taken[0][0], self._record(cells)

    def _rows(self) -> Iterator[list[str]]:
        return csv.reader(iter(self._take, None), delimiter=self.header.separator, skipinitialspace=True, strict=True)

    def _take(self) -> str | None:
        line = self._ahead.popleft() if self._ahead else next(self._lines, None)
        if line is None:
            return None
        self._taken.append(line)
        return line[1]

    def _record(self, cells: list[str]) -> dict[str, str | None] | InvalidInput:
        columns = self.header.columns
        if any(cells[len(columns) :]):
            return InvalidInput(
                f"the row has {len(cells)} cells and the header {len(columns)}: "
                f"put a cell that holds {self.header.separator!r} in quotes"
            )
        try:
            checked("".join(cells))
        except InvalidInput as error:
            return error
        cells += [""] * (len(columns) - len(cells))
        return {key: cell or None for key, cell in zip(self._keys, cells, strict=False)}

    def _find_header(self, names: Names, separators: str) -> Header:
        best, above = None, ""
        for line in islice(self._lines, HEADER_LINES):
            self._ahead.append(line)
            above = above or line[1].strip(", \t\r\n")
            header = header_in(line[1], names, separators)
            if header and (best is None or _rank(header) > _rank(best)):
                best = header
                self._ahead.clear()
                if best.known > 1:  # with one name alone it may be an export detail: "Title,Sales"
                    break
        if best is None and above:
            start = as_text(checked(above))[:100]
            cause = f"no header names a column {' or '.join(names.content)}, and the table starts {start!r}"
            raise Mendable(cause, "text", "text=COLUMN")
        best = best or Header(0, False, [], NO_SEPARATOR)
        used = [plain_name(column) for column in best.columns if names.is_wanted(column)]
        if twice := next((name for name in used if used.count(name) > 1), None):
            raise InvalidInput(f"two columns are named {twice}")
        return best


def _as_header(line: str, separator: str, names: Names) -> Header | None:
    columns = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    if not any(map(names.holds_content, columns)):
        return None
    return Header(sum(map(names.knows, columns)), any(map(names.names_content, columns)), columns, separator)


def _rank(header: Header) -> tuple[int, bool, bool]:
    return header.known, header.named, "title" not in map(plain_name, header.columns)


def _keys(columns: list[str]) -> list[str]:
    """A column without a name of its own still gets one, so that text in it is not overlooked."""
    first = {column: number for number, column in reversed(list(enumerate(columns, 1))) if column}
    return [name if first.get(name) == number else f"column {number}" for number, name in enumerate(columns, 1)]
