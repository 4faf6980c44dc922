"""From a file's bytes to its records, in whichever format it has."""

import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser

from starsieve.errors import InvalidInput
from starsieve.messages import limits
from starsieve_agents.sources.files.json_records import json_records
from starsieve_agents.sources.files.lines import TOO_LONG, Line, Parsed, checked, numbered_lines
from starsieve_agents.sources.files.names import Names
from starsieve_agents.sources.files.sources import STDIN, Source
from starsieve_agents.sources.files.tables import Table


class Parser:
    def __init__(self, names: Names, encoding: str | None) -> None:
        self._names, self._encoding = names, encoding
        self.separator: str | None = None  # of the file in hand, if it is a table

    def parse(self, source: Source, file: BinaryIO) -> Iterator[Parsed]:
        """Raises InvalidInput if nothing in the file can be read."""
        self.separator = None
        if source.format in ("text", "html"):
            return iter([(0, self._whole_file(source, file))])
        if source.format == "feed":
            from starsieve_agents.sources.feeds.entries import feed_documents

            return ((0, document) for document in feed_documents(_content(file)))
        lines = numbered_lines(self._decoded(file))
        if source.format == "lines":
            return _a_document_a_line(lines)
        start, lines = _start_of(lines)
        if start and start[0].startswith(("PK\x03\x04", "%PDF-")):
            raise InvalidInput("this is a workbook, an archive or a PDF: save it as CSV or text first")
        if start and not source.format and start[0].lstrip().startswith("<"):
            raise InvalidInput("this is markup: give --format html for a page, or --format feed for RSS or Atom")
        if source.format == "csv" or not (source.format or any(map(_opens_json, start))):
            table = Table(lines, self._names)
            self.separator = table.header.separator
            return iter(table)
        return self._unwrapped(json_records(lines, one_a_line=source.format != "json"))

    def _decoded(self, file: BinaryIO) -> io.TextIOWrapper:
        return io.TextIOWrapper(file, self._encoding or "utf-8-sig", errors="surrogateescape")

    def _whole_file(self, source: Source, file: BinaryIO) -> dict[str, Any]:
        content = _content(file)
        if source.format == "html" and not self._encoding:  # a page names its own encoding
            text = LexborHTMLParser(content, encoding=True).html
        else:
            text = checked(self._decoded(io.BytesIO(content)).read()).strip()
        if source.path == STDIN:
            return {str(source.format): text}
        # With its path as its URL, a page's relative links lead to the other files.
        url = quote(source.name) if source.format == "html" else None
        folder = source.path.parent.name or Path.cwd().name
        return {"id": source.name, "url": url, str(source.format): text, "folder": folder}

    def _unwrapped(self, parsed: Iterator[Parsed]) -> Iterator[Parsed]:
        """An API's answer, such as {"articles": [...]}, stands for the documents in it."""
        content = self._names.content
        for line, value in parsed:
            if isinstance(value, dict) and value.keys().isdisjoint(content) and not self._is_document(value):
                lists = [
                    item for item in value.values() if isinstance(item, list) and any(map(self._is_document, item))
                ]
                if len(lists) == 1:
                    yield from ((line, item) for item in lists[0])
                    continue
            yield line, value

    def _is_document(self, value: Any) -> bool:
        return isinstance(value, dict) and ("specversion" in value or any(map(self._names.holds_content, value)))


def _content(file: BinaryIO) -> bytes:
    content = file.read(limits.RECORD_BYTES + 1)
    if len(content) > limits.RECORD_BYTES:
        raise InvalidInput(TOO_LONG)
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
