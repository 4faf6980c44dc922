"""The files behind the paths that a user names, and their bytes."""

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, cast

from starsieve_agents.sources.files.choices import Format
from starsieve_agents.sources.files.problems import Mendable, Problems

STDIN = Path("-")
GZIP_START = b"\x1f\x8b"
SUFFIXES: dict[str, Format] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "csv",
    ".tab": "csv",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".rst": "text",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".rss": "feed",
    ".atom": "feed",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xls": "xlsx",
    ".ods": "xlsx",
    ".pdf": "pdf",
    ".docx": "docx",
    ".ris": "ris",
    ".bib": "bibtex",
    ".bibtex": "bibtex",
    ".nbib": "medline",
    ".medline": "medline",
}


@dataclass
class Source:
    path: Path
    format: Format | None = None  # None: JSON or a table, as the first line shows
    format_given: bool = False  # by the user, and not by the file's name
    _file: BinaryIO | None = None

    @cached_property
    def name(self) -> str:
        return "standard input" if self.path == STDIN else self.path.as_posix().encode(errors="replace").decode()

    @cached_property
    def size(self) -> int | None:
        """None for a pipe."""
        return self.path.stat().st_size if self.path != STDIN and self.path.is_file() else None

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """Its bytes, unpacked if they are gzipped."""
        with ExitStack() as stack:
            file = self._file = _standard_input() if self.path == STDIN else stack.enter_context(self.path.open("rb"))
            zipped = file.peek(2).startswith(GZIP_START)
            yield cast(io.BufferedReader, stack.enter_context(gzip.open(file))) if zipped else file

    def bytes_read(self) -> int:
        file = self._file
        return (self.size or 0) if file is None or file.closed else file.tell() if file.seekable() else 0


def find_sources(paths: Iterable[Path], format: Format | None, problems: Problems) -> Iterator[Source]:
    """A folder gives the files below it in order of name, without the hidden ones."""
    for path in paths:
        is_folder = path != STDIN and path.is_dir()
        files = _files_below(path) if is_folder else [path]
        found = [Source(file, format or _format_of(file), format is not None) for file in files]
        if is_folder and (skipped := [source.name for source in found if source.format is None]):
            count = "1 file" if len(skipped) == 1 else f"{len(skipped):,} files"
            problems.notice(str(path), Mendable(f"skipped {count} of unknown type, such as {skipped[0]}", "format"))
        yield from (source for source in found if source.format or not is_folder)


def _standard_input() -> io.BufferedReader:
    """With a buffer of its own: Python aborts at exit if a thread is still waiting on that of `sys.stdin`."""
    stream: Any = sys.stdin.buffer
    if isinstance(stream, io.BufferedReader):
        stream = io.FileIO(stream.fileno(), closefd=False)
    return io.BufferedReader(stream)


def _files_below(folder: Path) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith((".", "~$")):  # Office marks an open file by a hidden one
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_below(folder / entry.name)
        elif entry.is_file():
            yield folder / entry.name


def text_of(path: Path) -> str:
    """A whole UTF-8 file, or standard input."""
    with Source(path).open() as file:
        return io.TextIOWrapper(io.BytesIO(file.read()), "utf-8-sig").read()


def _format_of(path: Path) -> Format | None:
    return SUFFIXES.get("".join(path.name.lower().removesuffix(".gz").rpartition(".")[1:]))
