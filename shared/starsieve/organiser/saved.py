"""The library file: gzipped JSON.

Its facts are the documents, and the topic of each in every level zoomed into. The vocabulary is derived. It is used
only under the analyser that made it; otherwise the terms are weighed again, and each document stays in its topic.
"""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from starsieve.disk import replacing
from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Longs
from starsieve.organiser.collection import Collection, Vocabulary
from starsieve.organiser.level import Level
from starsieve.text.analysis import fingerprint
from starsieve.text.pages import Page

FORMAT = 2


class _Header(Struct):
    starsieve_library: int  # the format


class _Level(Struct):
    sigma: Annotated[float, Meta(gt=0, le=1)]
    count: Annotated[int, Meta(ge=1, le=100_000)]
    numbers: list[int]  # the topic of each of the level's documents, in the order of `pages`
    newcomers: Annotated[int, Meta(ge=0)]  # how many of them, at the end, came after it was organised
    below: dict[int, "_Level"]


class _Library(_Header):
    organised_at: int
    pages: list[Page]
    top: _Level
    fingerprint: str | None = None  # format 1 has neither
    vocabulary: Vocabulary | None = None


def write(path: Path, top: Level, organised_at: int) -> None:
    """The file is replaced in one step, so a crash leaves the old one whole."""
    pages, vocabulary = list(top.collection.pages.values()), top.collection.vocabulary()
    library = _Library(FORMAT, organised_at, pages, _saved(top), fingerprint(), vocabulary)
    with replacing(path) as file:
        file.write(gzip.compress(msgspec.json.encode(library), compresslevel=1, mtime=0))


def holds(path: Path, wanted: Callable[[Page], bool]) -> bool:
    """Much quicker than opening the library."""
    return any(map(wanted, _decoded(path, None).pages))


def read(path: Path, most_bytes: int | None) -> tuple[Level, int]:
    library = _decoded(path, most_bytes)
    try:
        collection = Collection(library.pages, library.vocabulary if library.fingerprint == fingerprint() else None)
        return _restored(collection, collection.rows(), library.top), library.organised_at
    except (ValueError, RecursionError) as error:
        raise UnreadableState(f"{path.name} is damaged: {error}") from None


def _decoded(path: Path, most_bytes: int | None) -> _Library:
    try:
        with gzip.open(path) as file:
            content = file.read(-1 if most_bytes is None else most_bytes + 1)
        if not content:
            raise UnreadableState(f"{path.name} is empty, so it is not a starsieve library")
        if most_bytes is not None and len(content) > most_bytes:
            raise UnreadableState(f"{path.name} unpacks to more than {most_bytes:,} bytes")
        version = msgspec.json.decode(content, type=_Header).starsieve_library
        if not 1 <= version <= FORMAT:
            raise UnreadableState(f"{path.name} has format {version}; this version of starsieve reads up to {FORMAT}")
        return msgspec.json.decode(content, type=_Library)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UnreadableState(f"{path.name} is not a starsieve library, or is damaged: {error}") from None


def _saved(level: Level) -> _Level:
    below = {number: _saved(lower) for number, lower in level.below.items()}
    newcomers = int((level.rows >= level.first_newcomer).sum())
    return _Level(level.sigma, level.count, level.numbers[np.argsort(level.rows)].tolist(), newcomers, below)


def _restored(collection: Collection, rows: Longs, saved: _Level) -> Level:
    if len(saved.numbers) != len(rows) or not all(0 <= number < saved.count for number in saved.numbers):
        raise ValueError("its topics do not fit its documents")
    level = Level(collection, rows, np.array(saved.numbers, np.int64), saved.sigma, saved.count)
    level.first_newcomer = int(rows[::-1][: saved.newcomers].min(initial=level.first_newcomer))
    level.below = {number: _restored(collection, level.members(number), lower) for number, lower in saved.below.items()}
    return level
