"""Rows as a CSV file for a spreadsheet."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from starsieve.messages.paths import value_at
from starsieve_agents.cli.output.rows import Row
from starsieve_agents.delivery.spreadsheet import csv_pieces


def write_csv(path: Path, rows: Iterable[Row], columns: Sequence[str]) -> None:
    cells = ([value_at(row, column) for column in columns] for row in map(msgspec.to_builtins, rows))
    with path.open("wb") as file:
        file.writelines(csv_pieces(columns, cells))
