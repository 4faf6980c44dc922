"""Named tables of typed values. Every process holds them all in memory, so they must stay small."""

import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import msgspec

from starsieve.errors import UnreadableState

FORMAT = b"\x01"

Value = TypeVar("Value")
Place = tuple[str, str]  # a table's name and a key


class Versioned(NamedTuple):
    """Of two entries for one place, the greater is the later."""

    version: int  # when it was written, in epoch microseconds
    packed: bytes  # empty once it is deleted


Entries = Mapping[Place, Versioned]


@dataclass(frozen=True)
class Table(Generic[Value]):
    """A name and the shape of its values. A field that is added to a shape needs a default."""

    name: str
    shape: type[Value]

    def pack(self, value: Value | None) -> bytes:
        return b"" if value is None else FORMAT + msgspec.msgpack.encode(value)

    def unpack(self, packed: bytes) -> Value:
        if packed[:1] != FORMAT:
            raise UnreadableState(f"the stored {self.name} have format {packed[:1].hex()}; upgrade starsieve")
        try:
            return msgspec.msgpack.decode(packed[1:], type=self.shape)
        except msgspec.DecodeError as error:
            raise UnreadableState(f"one of the stored {self.name} is damaged: {error}") from None


class Registry(ABC):
    """A read reflects every write that has returned, on any worker, and a write is durable when it returns.

    While the store is out of reach, reads give what this process last saw and writes raise Unavailable.
    """

    def __init__(self) -> None:
        self._tables: defaultdict[str, dict[str, Versioned]] = defaultdict(dict)
        self._revisions: Counter[str] = Counter()

    async def get(self, table: Table[Value], key: str) -> Value | None:
        await self.refresh()
        return self._value(table, key)

    async def items(self, table: Table[Value], keys: Iterable[str] | None = None) -> dict[str, Value]:
        """The whole table, or those of the keys that it has."""
        await self.refresh()
        values = ((key, self._value(table, key)) for key in (self._tables[table.name] if keys is None else keys))
        return {key: value for key, value in values if value is not None}

    async def revision(self, table: Table[Value]) -> int:
        """Grows with each change of the table. It means nothing to another process."""
        await self.refresh()
        return self._revisions[table.name]

    async def put(self, table: Table[Value], values: Mapping[str, Value | None]) -> None:
        """All of them or none. None deletes a key."""
        await self._commit(lambda: self._changes(table, values))

    async def update(self, table: Table[Value], key: str, change: Callable[[Value | None], Value | None]) -> None:
        """Replace a value by a function of it, with no other write in between. `change` may run twice, or raise."""
        await self._commit(lambda: self._changes(table, {key: change(self._value(table, key))}))

    @property
    def changes(self) -> int:
        """Grows with each change of any table."""
        return self._revisions.total()

    def entries(self) -> Entries:
        """All that this process has seen, deleted ones too."""
        return {(name, key): entry for name, table in self._tables.items() for key, entry in table.items()}

    async def restore(self, entries: Entries) -> None:
        """Store those that are later than what is held."""
        await self._commit(lambda: {place: entry for place, entry in entries.items() if entry > self._entry(place)})

    @abstractmethod
    async def refresh(self) -> None:
        """Learn what other processes have written."""

    @abstractmethod
    async def _commit(self, changes: Callable[[], Entries]) -> None:
        """Store the changes, which are computed from a memory that is up to date, and then `_learn` them."""

    def _value(self, table: Table[Value], key: str) -> Value | None:
        packed = self._entry((table.name, key)).packed
        return table.unpack(packed) if packed else None

    def _entry(self, place: Place) -> Versioned:
        return self._tables[place[0]].get(place[1], Versioned(0, b""))

    def _changes(self, table: Table[Value], values: Mapping[str, Value | None]) -> Entries:
        changes = {}
        for key, value in values.items():
            old, packed = self._entry((table.name, key)), table.pack(value)
            if packed != old.packed:
                changes[table.name, key] = Versioned(max(old.version + 1, time.time_ns() // 1000), packed)
        return changes

    def _learn(self, entries: Entries) -> None:
        for (name, key), entry in entries.items():
            if entry > self._entry((name, key)):
                self._tables[name][key] = entry
                self._revisions[name] += 1
