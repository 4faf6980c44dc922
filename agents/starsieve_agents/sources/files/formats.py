"""From a file's bytes to its records, in whichever format it has."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

from starsieve.errors import InvalidInput
from starsieve.messages import limits
from starsieve.messages.fields import wrapped_list
from starsieve.text.markup import as_text, decode
from starsieve_agents.sources.files import office
from starsieve_agents.sources.files.choices import Format
from starsieve_agents.sources.files.json_records import json_records
from starsieve_agents.sources.files.lines import Line, Parsed, checked, numbered_lines
from starsieve_agents.sources.files.names import Names
from starsieve_agents.sources.files.problems import Mendable, Problems
from starsieve_agents.sources.files.sources import STDIN, Source
from starsieve_agents.sources.files.tables import Table

# Formats that show in a file's first bytes, whatever it is called: PubMed, for one, saves MEDLINE as `.txt`.
BEGINNINGS: dict[Format, re.Pattern[bytes]] = {
    "pdf": re.compile(rb"%PDF-"),
    "xlsx": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "medline": re.compile(rb"(\xef\xbb\xbf)?\s*PMID- "),
    "ris": re.compile(rb"(\xef\xbb\xbf)?\s*TY  - "),
    "bibtex": re.compile(rb"(\xef\xbb\xbf)?\s*@[a-zA-Z]+\{[^\s,]*,\s*\w+\s*="),
}


class Part(NamedTuple):
    """A file, or one sheet of a workbook."""

    records: Iterator[Parsed]
    separator: str | None = None  # of its cells, if it is a table
    sheet: str = ""


class Parser:
    def __init__(self, names: Names, encoding: str | None, problems: Problems) -> None:
        self._names, self._encoding, self._problems = names, encoding, problems

    def parse(self, source: Source, file: io.BufferedReader) -> list[Part]:
        """Raises InvalidInput if nothing in the file can be read."""
        start = file.peek(256)
        if not start:
            return []
        shown = None if source.format_given else _format_shown(start)
        format = shown or source.format
        if format in ("xlsx", "docx", "pdf"):
            content = _content(file, office.FILE_BYTES)
            if format == "pdf":
                return [_whole_file(source, office.pdf_document(content))]
            if source.format == "docx" or office.is_word_file(content):
                return [_whole_file(source, office.word_document(content))]
            return self._sheets(source, content)
        if format in ("text", "html"):
            return self._page(source, format, _content(file, limits.RECORD_BYTES))
        if format == "feed":
            from starsieve_agents.sources.feeds.documents import feed_documents

            documents = feed_documents(_content(file, limits.RECORD_BYTES), encoding=self._encoding)
            return [Part((0, document) for document in documents)]
        return [self._in_lines(format, numbered_lines(self._decoded(file)))]

    def _in_lines(self, format: Format | None, lines: Iterator[Line]) -> Part:
        if format == "lines":
            return Part(_a_document_a_line(lines))
        if format in ("ris", "medline", "bibtex"):
            from starsieve_agents.sources.files.references import references

            return Part(references(format, lines))
        start, lines = _start_of(lines)
        if start and not format and start[0].lstrip().startswith("<"):
            raise Mendable("this is markup, perhaps a page or a feed", "format")
        if format in ("csv", "tsv") or not (format or any(map(_opens_json, start))):
            table = Table(lines, self._names)
            return Part(iter(table), table.header.separator)
        return Part(self._unwrapped(json_records(lines, one_a_line=format != "json")))

    def _decoded(self, file: BinaryIO) -> io.TextIOWrapper:
        return io.TextIOWrapper(file, self._encoding or "utf-8-sig", errors="surrogateescape")

    def _page(self, source: Source, format: Format, content: bytes) -> list[Part]:
        if format == "html" and not self._encoding:  # a page names its own encoding
            text = decode(content)
        else:
            text = checked(self._decoded(io.BytesIO(content)).read())
        return [_whole_file(source, {format: as_text(text).strip()})] if text.strip() else []

    def _sheets(self, source: Source, content: bytes) -> list[Part]:
        """A sheet that is no table of documents is noted. If none is one, the first sheet's fault is the file's."""
        parts, faults = [], {}
        for name, lines in office.sheets(content):
            try:
                parts.append(Part(iter(Table(lines, self._names, separators=",")), ",", f"[{name}]"))
            except InvalidInput as error:
                faults[name] = error
        if faults and not parts:
            raise next(iter(faults.values()))
        for name, fault in faults.items():
            self._problems.notice(f"{source.name}[{name}]", fault)
        return parts

    def _unwrapped(self, parsed: Iterator[Parsed]) -> Iterator[Parsed]:
        """An API's answer, such as {"articles": [...]}, stands for the documents in it."""
        for line, value in parsed:
            found = wrapped_list(value, self._names.mapping.content_names)
            if found:
                yield from ((line, item) for item in found[1])
            else:
                yield line, value


def _format_shown(start: bytes) -> Format | None:
    return next((format for format, beginning in BEGINNINGS.items() if beginning.match(start)), None)


def _whole_file(source: Source, fields: dict[str, Any]) -> Part:
    if source.path != STDIN:
        # With its path as its URL, a page's relative links lead to the other files.
        url = quote(source.name) if "html" in fields else None
        fields = {"id": source.name, "url": url, **fields, "folder": source.path.parent.name or Path.cwd().name}
    return Part(iter([(0, fields)]))


def _content(file: io.BufferedReader, limit: int) -> bytes:
    content = file.read(limit + 1)
    if len(content) > limit:
        raise InvalidInput(f"the file is larger than the limit of {limit:,} bytes")
    return content


def _start_of(lines: Iterator[Line]) -> tuple[list[str], Iterator[Line]]:
    """Enough text to tell JSON from a table, even if a pipe begins in mid-record; and all the lines again."""
    seen: list[Line] = []
    for line in lines:
        if not line[1].isspace():
            seen.append(line)
            if len(seen) == 2 or _opens_json(line[1]):
                break
    return [text for _, text in seen], chain(seen, lines)


def _opens_json(line: str) -> bool:
    return line.lstrip().startswith(("{", "["))


def _a_document_a_line(lines: Iterator[Line]) -> Iterator[Parsed]:
    for number, line in lines:
        try:
            if text := checked(line).strip():
                yield number, {"text": text}
        except InvalidInput as error:
            yield number, error
