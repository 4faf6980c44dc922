"""The files behind the paths that a user names, and their bytes."""

import gzip
import io
import os
import select
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, cast

from starsieve_agents.cli.output.progress import counted, note

STDIN = Path("-")
GZIP_START = b"\x1f\x8b"
SUFFIXES = {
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
}


@dataclass
class Source:
    path: Path
    format: str | None  # None: JSON or a table, as the first line shows
    _file: BinaryIO | None = None

    @cached_property
    def name(self) -> str:
        return "standard input" if self.path == STDIN else self.path.as_posix().encode(errors="replace").decode()

    @cached_property
    def size(self) -> int | None:
        """None for a pipe."""
        return self.path.stat().st_size if self.path != STDIN and self.path.is_file() else None

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Its bytes, unpacked if they are gzipped."""
        with ExitStack() as stack:
            file = self._file = sys.stdin.buffer if self.path == STDIN else stack.enter_context(self.path.open("rb"))
            buffered = file if isinstance(file, io.BufferedReader) else io.BufferedReader(cast(io.RawIOBase, file))
            zipped = buffered.peek(2).startswith(GZIP_START)
            yield cast(BinaryIO, stack.enter_context(gzip.open(buffered)) if zipped else buffered)

    def bytes_read(self) -> int:
        file = self._file
        return (self.size or 0) if file is None or file.closed else file.tell() if file.seekable() else 0

    def is_idle(self) -> bool:
        """Whether this is a pipe whose writer has nothing more for now."""
        file = self._file
        return not (file is None or file.closed or file.seekable() or select.select([file], [], [], 0)[0])


def find_sources(paths: Iterable[Path], format: str | None) -> Iterator[Source]:
    """A folder gives the files below it in order of name, without the hidden ones."""
    for path in paths:
        if path == STDIN or not path.is_dir():
            yield Source(path, format or _format_of(path))
            continue
        found = [Source(file, format or _format_of(file)) for file in _files_below(path)]
        if skipped := [source.name for source in found if source.format is None]:
            note(
                f"{path}: skipped {counted(len(skipped), 'file')} of unknown type, such as {skipped[0]} "
                "(--format text reads every file as text)"
            )
        yield from (source for source in found if source.format)


def _files_below(folder: Path) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_below(folder / entry.name)
        elif entry.is_file():
            yield folder / entry.name


def text_of(path: Path) -> str:
    """A whole UTF-8 file, or standard input."""
    with Source(path, None).open() as file:
        return io.TextIOWrapper(io.BytesIO(file.read()), "utf-8-sig").read()


def _format_of(path: Path) -> str | None:
    return SUFFIXES.get("".join(path.name.lower().removesuffix(".gz").rpartition(".")[1:]))
