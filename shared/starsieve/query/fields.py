"""Conditions on what is known about a page: its host, its language and its `meta`."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from starsieve.messages import Condition, Scalar
from starsieve.messages.paths import plain_name, values_at
from starsieve.query.indicators import domains_of, plain_host, refanged
from starsieve.query.mistakes import Mistake
from starsieve.query.tree import AnyOf, Between, Node, Not, Value, joined
from starsieve.text.characters import fold
from starsieve.text.languages import language_code
from starsieve.text.pages import Page

HOST, LANGUAGE, META = "host", "language", "meta."
NUMBER = re.compile(r"[-+]?(?:(\d{1,30})|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?)")


def where_clauses(name: str, wanted: Scalar | list[Scalar] | Condition, lenient: bool) -> Iterator[Node]:
    path = HOST if plain_name(name) == HOST else meta_path(name)
    if not isinstance(wanted, Condition):
        wanted = Condition(any_of=wanted if isinstance(wanted, list) else [wanted])
    if wanted.any_of == []:
        raise Mistake("it allows no value at all", "give at least one value, or leave the condition out")
    if wanted.any_of:
        yield joined(AnyOf, [has_value(path, value, lenient) for value in wanted.any_of])
    if wanted.none_of:
        yield Not(joined(AnyOf, [has_value(path, value, lenient) for value in wanted.none_of]))
    if wanted.min is not None or wanted.max is not None:
        low, high = -math.inf if wanted.min is None else wanted.min, math.inf if wanted.max is None else wanted.max
        if low > high and not lenient:
            raise Mistake("`min` is above `max`", "swap them")
        yield Between(path, low, high)


def meta_path(name: str) -> str:
    """The name keeps its letter case, which decides if a document has two that differ in nothing else."""
    return META + re.sub(r"(?i)^meta\.", "", name.strip())


def has_value(path: str, value: Scalar, lenient: bool = False) -> Value:
    text = str(value).lower() if isinstance(value, bool) else str(value).strip()
    if path == HOST:
        host = _host_of(refanged(text).lstrip("*."))
        if not lenient and (not re.fullmatch(r"[\w.:-]+", host) or re.search(r"[^/:]/[^/]", text)):
            raise Mistake(f"`{text}` is not a host", "give one host such as example.org, without a path")
        return Value(path, text, (host,))
    if path == LANGUAGE:
        if re.search("[,;]", text) or not (code := language_code(text)):
            raise Mistake(f"`{text}` is not a language", "give one code such as en, de or zh")
        return Value(path, text, (code,))
    # A number meets the text that spells it, but two texts must agree as texts: version "1.10" is not "1.1".
    if isinstance(value, str | bool):
        return Value(path, text, (_plain(text), *(("number", number) for number in _numbers(value))))
    return Value(path, text, (("number", value), ("spelled", value)))


def values_of(page: Page, language: str, path: str) -> list[Any]:
    if path == HOST:
        return [host] if (host := _host_of(page.url or "")) else []
    if path == LANGUAGE:
        return [language] if language else []
    found = ([*values_at(page.meta, path.removeprefix(META))] or [*values_at(page.meta, path)]) if page.meta else []
    if not found and path.lower() == META + LANGUAGE:  # a column of this name is the document's own field
        found = [page.language]
    items = (item for value in found for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str | int | float)]


class FieldFinder:
    def __init__(self) -> None:
        self._values: dict[str, dict[Hashable, list[int]]] = {}
        self._ranges: dict[str, list[tuple[float, float, int]]] = defaultdict(list)

    def add(self, number: int, atom: Value | Between) -> None:
        values = self._values.setdefault(atom.path, {})
        if isinstance(atom, Between):
            self._ranges[atom.path].append((atom.low, atom.high, number))
        else:
            for key in atom.keys:
                values.setdefault(key, []).append(number)

    def find(self, pages: Sequence[Page], languages: Sequence[str]) -> Iterator[int]:
        """`page << 32 | atom` for each atom that holds."""
        for path, wanted in self._values.items():
            ranges = self._ranges.get(path, ())
            for i, page in enumerate(pages):
                for value in values_of(page, languages[i], path):
                    for key in _keys(path, value):
                        for atom in wanted.get(key, ()):
                            yield i << 32 | atom
                    for number in _numbers(value) if ranges else ():
                        yield from [i << 32 | atom for low, high, atom in ranges if low <= number <= high]


def _keys(path: str, value: Any) -> Sequence[Hashable]:
    if path == HOST:
        return domains_of(value)
    if path == LANGUAGE:
        return [value]
    if isinstance(value, str | bool):
        return [_plain(str(value)), *(("spelled", number) for number in _numbers(value))]
    return [("number", value)]


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def _numbers(value: Scalar) -> list[float]:
    """The number that a value is or spells, if any. Long whole numbers, such as ids, stay exact."""
    if not isinstance(value, str):
        return [] if isinstance(value, bool) else [value]
    spelled = NUMBER.fullmatch(value.strip())
    return [int(spelled[0]) if spelled[1] else float(spelled[0])] if spelled else []


def _host_of(url: str) -> str:
    with suppress(ValueError):  # a malformed URL has no host
        return plain_host(urlsplit(url.strip() if "//" in url else f"//{url.strip()}").hostname or "")
    return ""
