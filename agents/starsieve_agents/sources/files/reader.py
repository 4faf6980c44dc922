"""Documents from files, folders and standard input. A bad record is reported, and the rest go on."""

import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from starsieve.errors import InvalidInput
from starsieve.messages.fields import document_fields, other_names, unread_notice
from starsieve.messages.paths import value_at
from starsieve.text.pages import Page, accept
from starsieve_agents.pipeline.mapping import FieldMapping
from starsieve_agents.sources.files.cells import items_in, typed_fields
from starsieve_agents.sources.files.choices import DateStyle, Format
from starsieve_agents.sources.files.dates import Dates
from starsieve_agents.sources.files.formats import Parser, Part
from starsieve_agents.sources.files.names import Names
from starsieve_agents.sources.files.pipes import PromptBatches, full_batches
from starsieve_agents.sources.files.problems import Mendable, Problems
from starsieve_agents.sources.files.sources import STDIN, Source, find_sources

BATCH_RECORDS = 2048
BATCH_CHARACTERS = 4 * 2**20
PROGRESS_RECORDS = 64
PART_OF_A_DATE = re.compile(r"\d{4}([-/]\d\d)?")  # as bibliographies have them
# Takes the number of bytes to read, if it is known. What it gives takes the bytes read, and a line on the progress.
Progress = Callable[[int | None], AbstractContextManager[Callable[[float, str], object]]]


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
        return items_in(value_at(self.fields, column))


class Reader:
    def __init__(
        self,
        paths: Sequence[Path],
        mapping: FieldMapping | None = None,
        format: Format | None = None,
        encoding: str | None = None,
        dates: DateStyle | None = None,
        problems: Problems | None = None,
        progress: Progress = lambda total: nullcontext(lambda done, detail: None),
    ) -> None:
        self.paths = paths
        self.problems = problems or Problems()
        self._names = Names(mapping or FieldMapping())
        self._parser = Parser(self._names, encoding, self.problems)
        self._format, self._dates, self._progress = format, dates, progress
        self._noticed: set[tuple[str, str]] = set()  # in the file in hand: each remedy, and the field that needs it

    def pages(self) -> Iterator[Page]:
        return (record.page for record in self.records())

    def records(self) -> Iterator[Record]:
        return self._records(self._sources())

    def batches(self) -> Iterable[list[Record]]:
        """A batch also ends when a pipe runs dry, so that `tail -f` gets its answers at once."""
        sources = self._sources()
        batched = PromptBatches if any(source.size is None for source in sources) else full_batches
        return batched(
            self._records(sources), lambda one: max(1 / BATCH_RECORDS, len(one.page.text) / BATCH_CHARACTERS)
        )

    def _sources(self) -> list[Source]:
        if not self.paths and sys.stdin.isatty():
            raise InvalidInput("name a file or a folder, or pipe documents in")
        return list(find_sources(self.paths or [STDIN], self._format, self.problems))

    def _records(self, sources: list[Source]) -> Iterator[Record]:
        sizes = [source.size for source in sources]
        count = done = 0
        with self._progress(None if None in sizes else sum(filter(None, sizes))) as report:
            for source in sources:
                before = count + self.problems.count
                for record in self._read(source):
                    count += 1
                    if count % PROGRESS_RECORDS == 0:
                        report(done + source.bytes_read(), f"{count:,} documents")
                    yield record
                if count + self.problems.count == before and source.path != STDIN:
                    self.problems.notice(source.name, "the file holds no documents")
                done += source.size or 0

    def _read(self, source: Source) -> Iterator[Record]:
        self._noticed.clear()
        try:
            with source.open() as file:
                for part in self._parser.parse(source, file):
                    dates, name = Dates(self._dates), source.name + part.sheet
                    for line, value in part.records:
                        try:
                            yield self._record(value, part, dates, name, line)
                        except InvalidInput as error:
                            self.problems.report(_place(name, line), error)
        except (InvalidInput, OSError, EOFError, UnicodeError, zlib.error) as error:
            self.problems.report(source.name, error)

    def _record(self, value: Any, part: Part, dates: Dates, file: str, line: int) -> Record:
        if isinstance(value, InvalidInput):
            raise value
        fields = self._names.mapping.apply(self._names.respelled(value) if isinstance(value, dict) else value)
        if part.separator:
            fields = typed_fields(fields, part.separator)
        if isinstance(time := fields.get("time"), str):
            fields["time"] = dates.read(time)
        elif time is None:
            self._read_usual_time(fields, dates, file, line)
        document, unread = document_fields(fields)
        page = accept(document)
        if page.id == file and not (page.title or page.text or page.links):
            raise InvalidInput("the file has no text")
        for name in unread:
            if not (part.separator and self._names.is_wanted(name)):
                self._notice(file, name, Mendable(unread_notice([name]), "text", f"text={name}"))
        return Record(page, fields, file, line)

    def _read_usual_time(self, fields: dict[str, Any], dates: Dates, file: str, line: int) -> None:
        """A column such as `date` may hold anything, so one that is not understood costs the time alone."""
        for name in other_names(fields).get("time", ()):
            if isinstance(written := fields[name], str):
                try:
                    fields["time"] = dates.read(written)
                    return
                except InvalidInput as error:
                    if isinstance(error, Mendable) and not PART_OF_A_DATE.fullmatch(written):
                        self._notice(_place(file, line), name, Mendable(f"{error}, so it is left out", error.remedy))

    def _notice(self, place: str, field: str, what: Mendable) -> None:
        if (what.remedy, field) not in self._noticed:
            self._noticed.add((what.remedy, field))
            self.problems.notice(place, what)


def _place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file
