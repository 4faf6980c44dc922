"""The library file: gzipped JSON that holds the documents, and the topics of every level zoomed into."""

import gzip
import os
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Longs
from starsieve.organiser.collection import Collection
from starsieve.organiser.level import Level
from starsieve.text.pages import Page

FORMAT = 1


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


def write(path: Path, top: Level, organised_at: int) -> None:
    """The file is replaced in one step, so a crash leaves the old one whole."""
    library = _Library(FORMAT, organised_at, list(top.collection.pages.values()), _saved(top))
    content = gzip.compress(msgspec.json.encode(library), compresslevel=1, mtime=0)
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def read(path: Path, most_bytes: int | None) -> tuple[Level, int]:
    try:
        with gzip.open(path) as file:
            content = file.read(-1 if most_bytes is None else most_bytes + 1)
        if most_bytes is not None and len(content) > most_bytes:
            raise UnreadableState(f"{path.name} unpacks to more than {most_bytes:,} bytes")
        version = msgspec.json.decode(content, type=_Header).starsieve_library
        if version != FORMAT:
            raise UnreadableState(f"{path.name} has format {version}; this version of starsieve reads format {FORMAT}")
        library = msgspec.json.decode(content, type=_Library)
        collection = Collection(library.pages)
        return _restored(collection, collection.rows(), library.top), library.organised_at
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
