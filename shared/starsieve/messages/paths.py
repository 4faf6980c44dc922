"""Dotted paths into records, such as `source.name` and `parts.0.text`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=4096)  # the records of a stream mostly have the same names
def plain_name(name: str) -> str:
    """A name as people mean it: letter case and the spaces around it do not count."""
    return " ".join(name.split()).casefold()


def values_at(record: Any, path: str) -> Iterator[Any]:
    """Everything that the path leads to, the closest spelling first.

    A name may itself hold dots, as a column's does. In a list, a number picks an item, and a name looks in each.

    >>> list(values_at({"Authors": [{"name": "Ada"}, {"name": "Alan"}]}, "authors.name"))
    ['Ada', 'Alan']
    """
    if isinstance(record, list):
        step, dot, rest = path.partition(".")
        if not step.isdecimal():
            for item in record:
                yield from values_at(item, path)
        elif int(step) < len(record):
            yield from values_at(record[int(step)], rest) if dot else [record[int(step)]]
    elif isinstance(record, dict):
        if path in record:
            yield record[path]
            return
        wanted = plain_name(path)
        for name in sorted(record, key=lambda name: not path.startswith(f"{name}.")):
            if (plain := plain_name(str(name))) == wanted:
                yield record[name]
            elif wanted.startswith(f"{plain}."):
                yield from values_at(record[name], path.split(".", plain.count(".") + 1)[-1])


def value_at(record: Any, path: str) -> Any:
    """The first value that the path leads to, or None."""
    return next(values_at(record, path), None)
