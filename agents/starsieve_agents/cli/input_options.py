"""The arguments and options of every command that reads documents."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from starsieve.errors import InvalidInput
from starsieve_agents.cli.options import map_option
from starsieve_agents.sources.files.choices import DateStyle, Format, text_encoding

if TYPE_CHECKING:
    from starsieve_agents.sources.files.reader import Record

ONE_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


class InputPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).startswith(("http://", "https://")):
            self.fail("a URL is not a file; `starsieve send --feed URL` reads RSS and Atom", param, ctx)
        return super().convert(value, param, ctx)


def _known_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        return text_encoding(name)
    except InvalidInput as error:
        raise click.BadParameter(str(error)) from None


def input_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command a `reader`, and ends with status 1 if it has passed over bad records."""

    @click.argument("files", nargs=-1, type=InputPath(exists=True, allow_dash=True, path_type=Path))
    @map_option
    @click.option(
        "--format",
        "file_format",
        type=click.Choice(get_args(Format), case_sensitive=False),
        help="Of the input, if its name does not say. text and html: a document a file; lines: a document a line.",
    )
    @click.option("--encoding", callback=_known_encoding, metavar="NAME", help="Of the input, if not UTF-8.")
    @click.option("--dates", type=click.Choice(get_args(DateStyle)), help="How to read times like 01/02/2024 or 45323.")
    @wraps(command)
    def reading(
        *arguments: Any,
        files: tuple[Path, ...],
        mapping: tuple[str, ...],
        file_format: Format | None,
        encoding: str | None,
        dates: DateStyle | None,
        **values: Any,
    ) -> None:
        from starsieve_agents.cli.output.problems import REMEDIES, ToldProblems
        from starsieve_agents.cli.output.progress import working
        from starsieve_agents.pipeline.mapping import FieldMapping
        from starsieve_agents.sources.files.reader import Reader

        problems, progress = ToldProblems(REMEDIES), partial(working, "Reading")
        reader = Reader(files, FieldMapping(mapping), file_format, encoding, dates, problems, progress)
        command(*arguments, reader=reader, **values)
        if reader.problems.count:
            raise click.ClickException(reader.problems.summary())

    return reading


def read_all(path: Path) -> list["Record"]:
    """The documents in a file or folder that an option names, with no fields but a document's. All must be good."""
    from starsieve.messages.fields import document_fields
    from starsieve_agents.cli.output.problems import PLAIN_REMEDIES, ToldProblems
    from starsieve_agents.sources.files.reader import Reader

    reader = Reader([path], problems=ToldProblems(PLAIN_REMEDIES))
    records = [record._replace(fields=dict(document_fields(record.fields).fields)) for record in reader.records()]
    if reader.problems.count:
        raise InvalidInput(f"{path}: {reader.problems.summary()}")
    return records


def read_one(path: Path) -> "Record":
    if len(records := read_all(path)) != 1:
        raise InvalidInput(f"{path} must hold one document, not {len(records):,}")
    return records[0]
