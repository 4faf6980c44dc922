"""Decisions as they come: a table that grows on a terminal, JSON Lines in a pipe."""

from collections.abc import Sequence

import msgspec

from starsieve_agents.cli.output.rows import Row, cell, wants_table, write_json_lines
from starsieve_agents.cli.output.terminal import result_console

# Each column's share of the width. It is fixed, so that the rows of later batches line up.
COLUMNS = {"profile": 3, "score": None, "document": 3, "title": 10, "why": 5}
SCORE_WIDTH = 5


class DecisionPrinter:
    def __init__(self, as_json: bool) -> None:
        self._as_table = wants_table(as_json)
        self.count = 0

    def show(self, decisions: Sequence[Row]) -> None:
        if decisions:
            (self._extend_table if self._as_table else write_json_lines)(decisions)
        self.count += len(decisions)

    def _extend_table(self, decisions: Sequence[Row]) -> None:
        from rich.table import Table

        table = Table(box=None, expand=True, show_header=not self.count, pad_edge=False)
        for name, share in COLUMNS.items():
            # An id is needed whole, for feedback.
            whole = name in ("profile", "document")
            width = None if share else SCORE_WIDTH
            table.add_column(
                name, ratio=share, width=width, no_wrap=not whole, overflow="fold" if whole else "ellipsis"
            )
        for one in msgspec.to_builtins(decisions):
            mark = "(turned down) " if not one["relevant"] else "(repeat) " if one["duplicate_of"] else ""
            title = mark + (one["title"] or one["snippet"])
            values = (one["profile_id"], f"{one['score']:.2f}", one["doc_id"], title, one["why"]["terms"])
            table.add_row(*map(cell, values), style="dim" if mark else None)
        result_console().print(table)
