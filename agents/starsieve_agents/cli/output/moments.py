"""The API's epoch seconds, as a person reads them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from starsieve_agents.cli.output.rows import wants_table


def with_local_times(rows: list[dict[str, Any]], columns: Sequence[str], as_json: bool) -> list[dict[str, Any]]:
    """Only for a table: JSON keeps the numbers."""
    if not wants_table(as_json):
        return rows
    return [row | {name: local_time(row[name]) for name in columns if row[name]} for row in rows]


def local_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"
