"""Where compiled kernels are kept.

Numba stamps a kernel with its own file alone, although the kernels and constants of other files are compiled into it.
Here the folder is named by every source that went in, so an upgrade can never run the old engine.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, Self

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.misc.appdirs import AppDirs

PACKAGE = Path(__file__).parents[1]
OWN_IMPORT = re.compile(r"^\s*from starsieve\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def cached(dispatcher: Any) -> Any:
    """Without a writable folder, each process compiles for itself."""
    if _cache_folder() and Path(dispatcher.py_func.__code__.co_filename).is_file():
        dispatcher._cache = _Cache(dispatcher.py_func)
    return dispatcher


@cache
def digest_of_sources(source: Path) -> str:
    """Of a module and of all the package's modules that it imports, at any remove."""
    reached, waiting = {source}, [source]
    while waiting:
        new = _read(waiting.pop()).imports - reached
        reached |= new
        waiting += new
    return blake2b(b"".join(sorted(_read(each).digest for each in reached)), digest_size=12).hexdigest()


class _Source(NamedTuple):
    digest: bytes
    imports: set[Path]


@cache
def _read(source: Path) -> _Source:
    text, imports = source.read_text(encoding="utf-8"), set()
    for module, names in OWN_IMPORT.findall(text):
        place = PACKAGE.joinpath(*module.split("."))
        imports.add(place / "__init__.py" if place.is_dir() else place.with_suffix(".py"))
        if place.is_dir():
            imports.update(filter(Path.is_file, (place / f"{name}.py" for name in re.findall(r"\w+", names))))
    return _Source(blake2b(text.encode()).digest(), imports)


@cache
def _cache_folder() -> Path | None:
    for choice in filter(None, (numba.config.CACHE_DIR, PACKAGE / "__pycache__", AppDirs("starsieve").user_cache_dir)):
        with suppress(OSError):
            Path(choice).mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=choice).close()
            return Path(choice)
    return None


class _Locator(NamedTuple):
    """What Numba asks of a cache's place."""

    folder: Path
    line: int

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> Self:
        return cls(Path(_cache_folder() or "", digest_of_sources(Path(source))), function.__code__.co_firstlineno)

    def ensure_cache_path(self) -> None:
        self.folder.mkdir(exist_ok=True)

    def get_cache_path(self) -> str:
        return os.fspath(self.folder)

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return str(self.line)


class _Implementation(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(FunctionCache):  # type: ignore[misc]
    _impl_class = _Implementation
