"""Results: a table on a terminal, JSON Lines in a pipe."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from starsieve.messages.paths import value_at
from starsieve_agents.cli.output.progress import hide_bars
from starsieve_agents.cli.output.terminal import printable, result_console

Row = Mapping[str, Any] | msgspec.Struct
CELL_CHARACTERS = 300

_encoder = msgspec.json.Encoder()


def wants_table(as_json: bool) -> bool:
    return sys.stdout.isatty() and not as_json


def show_rows(rows: Iterable[Row], columns: Sequence[str], title: str | None = None, as_json: bool = False) -> None:
    """The table holds the named columns (a dot reaches into a value). JSON Lines hold every field."""
    if not wants_table(as_json):
        write_json_lines(rows)
        return
    from rich import box
    from rich.table import Table

    values = [[value_at(row, column) for column in columns] for row in msgspec.to_builtins(list(rows))]
    table = Table(title=title and printable(title), title_justify="left", box=box.SIMPLE_HEAD, show_edge=False)
    for index, column in enumerate(columns):
        numeric = any(type(row[index]) in (int, float) for row in values)
        table.add_column(heading(column), justify="right" if numeric else "left", overflow="fold")
    for row in values:
        table.add_row(*map(cell, row))
    result_console().print(table)


def write_json_lines(rows: Iterable[object]) -> None:
    lines = _encoder.encode_lines(rows)
    if sys.stdout.isatty():
        result_console().out(lines.decode(), end="")
    elif lines:
        if not sys.stdout.seekable():
            hide_bars()  # the next program in the pipe may print to the same terminal
        sys.stdout.buffer.write(lines)
        sys.stdout.buffer.flush()


def heading(column: str) -> str:
    return printable(column.replace("_", " "))


def cell(value: object) -> str:
    match value:
        case None:
            text = ""
        case bool():
            text = "yes" if value else "no"
        case float():
            text = f"{value:.3f}"
        case list() | tuple():
            text = ", ".join(map(cell, value))
        case dict():
            text = ", ".join(f"{name} {cell(item)}" for name, item in value.items())
        case _:
            text = printable(str(value))
    return text if len(text) <= CELL_CHARACTERS else text[:CELL_CHARACTERS] + "…"
