"""Documents from files, folders and standard input. A bad record is reported, and the rest go on."""

import shlex
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from starsieve.errors import InvalidInput
from starsieve.text.pages import Page, accept
from starsieve_agents.cli.output.progress import note, working
from starsieve_agents.pipeline.mapping import FieldMapping
from starsieve_agents.sources.files.cells import items_in, typed_fields
from starsieve_agents.sources.files.dates import Dates
from starsieve_agents.sources.files.formats import Parser
from starsieve_agents.sources.files.names import Names, folded
from starsieve_agents.sources.files.problems import Problems
from starsieve_agents.sources.files.sources import STDIN, Source, find_sources

BATCH_RECORDS = 2048
BATCH_CHARACTERS = 4 * 2**20
PROGRESS_RECORDS = 64


class Record(NamedTuple):
    page: Page
    fields: dict[str, Any]  # the document's fields after mapping, and every other column or key
    file: str
    line: int  # 0 where the whole file is one document

    @property
    def place(self) -> str:
        return _place(self.file, self.line)

    def labels(self, column: str) -> list[str]:
        """The items in a column, which is found in any letter case or by a dotted path. None there gives []."""
        return items_in(_find(self.fields, column))


class Reader:
    def __init__(
        self,
        paths: Sequence[Path],
        mapping: FieldMapping | None = None,
        format: str | None = None,
        encoding: str | None = None,
        dates: str | None = None,
    ) -> None:
        self.paths = paths
        self.problems = Problems()
        self._mapping = mapping or FieldMapping()
        self._names = Names(self._mapping)
        self._parser = Parser(self._names, encoding)
        self._format, self._dates = format, dates
        self._source = Source(STDIN, None)
        self._hinted = False

    def pages(self) -> Iterator[Page]:
        return (record.page for record in self.records())

    def records(self) -> Iterator[Record]:
        if not self.paths and sys.stdin.isatty():
            raise InvalidInput("name a file or a folder, or pipe documents in")
        sources = list(find_sources(self.paths or [STDIN], self._format))
        sizes = [source.size for source in sources]
        count = done = 0
        with working("Reading", None if None in sizes else sum(filter(None, sizes))) as report:
            for self._source, size in zip(sources, sizes, strict=True):
                for record in self._read(self._source):
                    count += 1
                    if count % PROGRESS_RECORDS == 0:
                        report(done + self._source.bytes_read(), f"{count:,} documents")
                    yield record
                done += size or 0

    def batches(self) -> Iterator[list[Record]]:
        """A batch also ends when a pipe runs dry, so that `tail -f` gets its answers at once."""
        batch: list[Record] = []
        size = 0
        for record in self.records():
            batch.append(record)
            size += len(record.page.text)
            if len(batch) == BATCH_RECORDS or size >= BATCH_CHARACTERS or self._source.is_idle():
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _read(self, source: Source) -> Iterator[Record]:
        dates, name = Dates(self._dates), source.name
        try:
            with source.open() as file:
                for line, value in self._parser.parse(source, file):
                    try:
                        fields = self._fields(value, dates)
                        page = accept(fields)
                        if not (page.text or self._hinted):
                            self._hint_at_text(name, fields, page)
                        yield Record(page, fields, name, line)
                    except InvalidInput as error:
                        self.problems.report(_place(name, line), str(error))
        except (InvalidInput, OSError, EOFError, UnicodeError, zlib.error) as error:
            self.problems.report(name, str(error))

    def _hint_at_text(self, file: str, fields: dict[str, Any], page: Page) -> None:
        """A title beside a `body` is a valid document, but hardly what the user meant."""
        if fields.keys().isdisjoint(("text", "html")):
            for name, value in fields.items():
                if (
                    isinstance(value, str)
                    and value.count(" ") > page.title.count(" ") + 3
                    and not self._names.knows(name)
                ):
                    rule = shlex.quote(f"text={name}")
                    note(f"{file}: only titles are read. If `{name}` holds the text, add --map {rule}")
                    self._hinted = True
                    return

    def _fields(self, value: Any, dates: Dates) -> dict[str, Any]:
        if isinstance(value, InvalidInput):
            raise value
        fields = self._mapping.apply(self._names.respelled(value) if isinstance(value, dict) else value)
        if self._parser.separator:
            fields = typed_fields(fields, self._parser.separator)
        if isinstance(time := fields.get("time"), str):
            fields["time"] = dates.read(time)
        return fields


def read_all(path: Path) -> list[Record]:
    """Raises InvalidInput if any record is bad."""
    reader = Reader([path])
    records = list(reader.records())
    if reader.problems.count:
        raise InvalidInput(f"{path}: {reader.problems.summary()}")
    return records


def read_one(path: Path) -> Record:
    if len(records := read_all(path)) != 1:
        raise InvalidInput(f"{path} must hold one document, not {len(records):,}")
    return records[0]


def _place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file


def _find(value: Any, path: str) -> Any:
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    by_name = {folded(name): item for name, item in value.items()}
    step, dot, rest = folded(path).partition(".")
    return by_name.get(folded(path), _find(by_name.get(step), rest) if dot else None)
