"""Library files, changed under a lock and saved at once, so that commands and servers can share them."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from copy import copy
from functools import lru_cache
from pathlib import Path
from threading import Lock

from filelock import FileLock
from msgspec import Struct

from starsieve.errors import InvalidInput, StarsieveError, UnreadableState
from starsieve.organiser import saved
from starsieve.organiser.identity import came_as
from starsieve.organiser.library import Library

log = logging.getLogger(__name__)

SUFFIX = ".library"
NAME = re.compile(r"\w[\w .,&+'()-]{0,59}")
KEPT_OPEN = 4
PRIVATE = "members"  # a folder of folders, one for each member


class UnknownLibrary(StarsieveError, LookupError):
    """No library has this name."""


class Listed(Struct):
    name: str
    bytes: int
    saved: float


def lock(path: Path) -> FileLock:
    path = path.resolve()
    return FileLock(path.with_name(f".{path.name}.lock"))


def using_file(path: Path) -> AbstractContextManager[Library]:
    return _Open(path).using()


def erase_everywhere(folder: Path, doc_id: str) -> None:
    """Erase a document from every library in the folder, members' too. One that cannot be read is only logged."""
    for path in sorted([*folder.glob(f"*{SUFFIX}"), *folder.glob(f"{PRIVATE}/*/*{SUFFIX}")]):
        try:
            with suppress(FileNotFoundError):
                if saved.holds(path, lambda page: came_as(page, doc_id)):
                    with using_file(path) as library:
                        library.erase(doc_id)
        except (UnreadableState, OSError) as error:
            log.error("the erased document may still be in the library %s: %s", path.name, error)


def save_new(library: Library, path: Path) -> None:
    with lock(path):
        refuse_existing(path)
        library.save(path)


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise InvalidInput(f"{path.name} exists already; add to it, or choose another name")


class _Open:
    """A library in memory, read again whenever another process has saved it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._turn = Lock()
        self._held: tuple[Library, tuple[int, int, int]] | None = None

    @contextmanager
    def using(self) -> Iterator[Library]:
        """Saves what changes. A level first zoomed into counts, so that its topics stay those that were shown."""
        writable = os.access(self._path.resolve().parent, os.W_OK)
        with self._turn, lock(self._path) if writable else nullcontext():
            stamp = self._stamp()
            library = self._held[0] if self._held and self._held[1] == stamp else Library.open(self._path)
            self._held = None  # a change that fails half way is forgotten
            try:
                yield library
            except (LookupError, InvalidInput):  # these are raised before anything changes
                self._held = None if library.changed else (library, stamp)
                raise
            if library.changed or (library.zoomed and writable):
                library.save(self._path)
            self._held = (library, self._stamp())

    def _stamp(self) -> tuple[int, int, int]:
        status = self._path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ino


class Shelf:
    """The libraries of one folder. Thread-safe; every call may block."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open = lru_cache(KEPT_OPEN)(_Open)

    def private(self, name: str) -> "Shelf":
        """A shelf within this one. All of them together keep KEPT_OPEN libraries in memory."""
        shelf = copy(self)
        shelf._folder = self._folder / PRIVATE / name
        return shelf

    def listing(self) -> list[Listed]:
        found = ((path.stem, path.stat()) for path in self._folder.glob(f"*{SUFFIX}") if NAME.fullmatch(path.stem))
        return sorted((Listed(name, stat.st_size, stat.st_mtime) for name, stat in found), key=lambda one: -one.saved)

    def create(self, name: str, library: Library) -> None:
        path = self._path(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        save_new(library, path)

    def file(self, name: str) -> Path:
        path = self._path(name)
        if not path.is_file():
            raise UnknownLibrary(f"there is no library named {name!r}")
        return path

    def delete(self, name: str) -> None:
        with lock(self.file(name)):
            self.file(name).unlink()
        self._open.cache_clear()

    def using(self, name: str) -> AbstractContextManager[Library]:
        return self._open(self.file(name)).using()

    def _path(self, name: str) -> Path:
        if not NAME.fullmatch(name):
            raise InvalidInput("a library's name has up to 60 letters, digits, spaces and simple punctuation")
        return self._folder / f"{name}{SUFFIX}"
