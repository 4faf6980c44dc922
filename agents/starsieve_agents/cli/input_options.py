"""The arguments and options of every command that reads documents."""

import codecs
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from starsieve_agents.cli.options import map_option

FORMATS = ("jsonl", "json", "csv", "tsv", "text", "html", "lines", "feed")
ONE_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
DATE_STYLES = ("day-first", "month-first", "spreadsheet", "epoch")


class InputPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).startswith(("http://", "https://")):
            self.fail("a URL is not a file; `starsieve send --feed URL` reads RSS and Atom", param, ctx)
        return super().convert(value, param, ctx)


def _known_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        if name:
            "a".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not a text encoding") from None
    return None if name is None else "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def input_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command a `reader`, and ends with status 1 if it has passed over bad records."""

    @click.argument("files", nargs=-1, type=InputPath(exists=True, allow_dash=True, path_type=Path))
    @map_option
    @click.option(
        "--format",
        "file_format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="Of the input, if its name does not say. text and html: a document a file; lines: a document a line.",
    )
    @click.option("--encoding", callback=_known_encoding, metavar="NAME", help="Of the input, if not UTF-8.")
    @click.option("--dates", type=click.Choice(DATE_STYLES), help="How to read times like 01/02/2024 or 45323.")
    @wraps(command)
    def reading(
        *arguments: Any,
        files: tuple[Path, ...],
        mapping: tuple[str, ...],
        file_format: str | None,
        encoding: str | None,
        dates: str | None,
        **values: Any,
    ) -> None:
        from starsieve_agents.pipeline.mapping import FieldMapping
        from starsieve_agents.sources.files.reader import Reader

        reader = Reader(files, FieldMapping(mapping), "csv" if file_format == "tsv" else file_format, encoding, dates)
        command(*arguments, reader=reader, **values)
        if reader.problems.count:
            raise click.ClickException(reader.problems.summary())

    return reading
