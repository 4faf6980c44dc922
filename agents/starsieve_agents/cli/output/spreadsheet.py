"""CSV that a spreadsheet opens as data: no cell of text is run as a formula."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from starsieve.messages.paths import value_at
from starsieve_agents.cli.output.rows import Row

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_csv(path: Path, rows: Iterable[Row], columns: Sequence[str]) -> None:
    # Excel reads UTF-8 only after a byte-order mark. Quoted text stays one cell where the separator is a semicolon.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_inert, columns))
        for row in map(msgspec.to_builtins, rows):
            writer.writerow(_inert(value_at(row, column)) for column in columns)


def _inert(value: object) -> object:
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS) else value
