"""Finds the names that a document is made from among a file's columns or keys, in any letter case."""

from functools import lru_cache
from typing import Any

from starsieve.messages.fields import CONTENT, FIELDS, STANDS_FOR, folded
from starsieve.messages.paths import plain_name
from starsieve_agents.pipeline.mapping import OBJECTS, FieldMapping


class Names:
    def __init__(self, mapping: FieldMapping) -> None:
        self.mapping = mapping
        self.content = [path for field in CONTENT if (path := mapping.paths.get(field, field))]
        paths = [path for path in mapping.paths.values() if path]
        wanted = [*FIELDS, *(path.partition(".")[0] for path in paths), *paths]
        self._wanted = {plain_name(name): name for name in wanted}
        self._content = {plain_name(name) for path in self.content for name in (path, path.partition(".")[0])}
        # The records of a file mostly have the same keys.
        self._respellings = lru_cache(maxsize=256)(self._find_respellings)

    def names_content(self, name: str) -> bool:
        """By its own name, or by the mapping's."""
        return plain_name(name) in self._content

    def holds_content(self, name: str) -> bool:
        return self.names_content(name) or self._usual(name) in CONTENT

    def is_wanted(self, name: str) -> bool:
        return plain_name(name) in self._wanted or self.part_of_object(name) is not None

    def knows(self, name: str) -> bool:
        return self.is_wanted(name) or self._usual(name) is not None

    @staticmethod
    def part_of_object(name: str) -> tuple[str, str] | None:
        """("meta", "lang") for a column named meta.lang."""
        parent, _, child = name.partition(".")
        return (plain_name(parent), child) if child and plain_name(parent) in OBJECTS else None

    def respelled(self, record: dict[str, Any]) -> dict[str, Any]:
        """The record, with the wanted names also as the mapping spells them."""
        respellings = self._respellings(tuple(record))
        return record | {wanted: record[name] for wanted, name in respellings} if respellings else record

    def _usual(self, name: str) -> str | None:
        field = STANDS_FOR.get(folded(name))
        return None if field in self.mapping.paths else field

    def _find_respellings(self, names: tuple[str, ...]) -> list[tuple[str, str]]:
        wanted_as = ((self._wanted.get(plain_name(name), name), name) for name in names)
        return [(wanted, name) for wanted, name in wanted_as if wanted not in names]
