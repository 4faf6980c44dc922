"""Finds the names that a document is made from among a file's columns or keys, in any letter case."""

from functools import lru_cache
from typing import Any

from starsieve_agents.pipeline.mapping import CONTENT, FIELDS, OBJECTS, FieldMapping


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


class Names:
    def __init__(self, mapping: FieldMapping) -> None:
        self.content = [path for field in CONTENT if (path := mapping.paths.get(field, field))]
        paths = [path for path in mapping.paths.values() if path]
        wanted = [*FIELDS, *(path.partition(".")[0] for path in paths), *paths]
        self._wanted = {folded(name): name for name in wanted}
        self._content = {folded(name) for path in self.content for name in (path, path.partition(".")[0])}
        # The records of a file mostly have the same keys.
        self._respellings = lru_cache(maxsize=256)(self._find_respellings)

    def holds_content(self, name: str) -> bool:
        return folded(name) in self._content

    def knows(self, name: str) -> bool:
        return folded(name) in self._wanted or self.part_of_object(name) is not None

    @staticmethod
    def part_of_object(name: str) -> tuple[str, str] | None:
        """("meta", "lang") for a column named meta.lang."""
        parent, _, child = name.partition(".")
        return (folded(parent), child) if child and folded(parent) in OBJECTS else None

    def respelled(self, record: dict[str, Any]) -> dict[str, Any]:
        """The record, with the wanted names also as the mapping spells them."""
        respellings = self._respellings(tuple(record))
        return record | {wanted: record[name] for wanted, name in respellings} if respellings else record

    def _find_respellings(self, names: tuple[str, ...]) -> list[tuple[str, str]]:
        return [(wanted, name) for name in names if (wanted := self._wanted.get(folded(name), name)) not in names]
