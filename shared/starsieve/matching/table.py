"""The table of profiles: two records each, and arrays that grow with what the profile has seen."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b

import numpy as np

from starsieve.errors import UnknownProfile
from starsieve.kernels.arrays import grown
from starsieve.kernels.compiled import Longs, Records
from starsieve.matching import layout
from starsieve.profiles.definitions import Definition
from starsieve.profiles.facts import DELIVERIES, Judgement, Timeline

EMPTY = {name: np.zeros(0, dtype) for name, dtype in layout.ARRAYS.items()}


class Reader:
    """One profile. The arrays named in `layout.ARRAYS` are replaced only through `Table.attach`."""

    __slots__ = ("definition", "judgements", "keywords", "log", "row", "terms", "timeline", "vertices")

    def __init__(self, definition: Definition, row: int) -> None:
        self.definition, self.row, self.timeline = definition, row, Timeline()
        self.judgements: dict[str, Judgement] = {}  # by the document's id as text, oldest first
        self.terms, self.keywords, self.vertices, self.log = EMPTY.values()


class Table:
    def __init__(self) -> None:
        self.beliefs, self.activity = np.zeros(4, layout.BELIEFS), np.zeros(4, layout.ACTIVITY)
        self.addresses = np.zeros(4, layout.ADDRESSES)
        self.changed = np.zeros(4, np.bool_)  # since the last snapshot
        self.names = np.zeros((4, 2), object)  # the id, and what its decisions' ids begin with
        self.by_id: dict[str, Reader] = {}
        self.sorted_ids: list[str] = []
        self._sorted_rows = array("q")
        self._ranks: Longs | None = None
        self._readers: list[Reader | None] = []
        self._free: list[int] = []

    def __getitem__(self, profile_id: str) -> Reader:
        if profile_id not in self.by_id:
            raise UnknownProfile(f"there is no profile {profile_id!r}")
        return self.by_id[profile_id]

    @property
    def ranks(self) -> Longs:
        """Each row's place among the sorted ids."""
        if self._ranks is None:
            self._ranks = np.zeros(len(self._readers), np.int64)
            self._ranks[np.array(self._sorted_rows)] = np.arange(len(self._sorted_rows))
        return self._ranks

    def at(self, rows: Longs) -> list[Reader]:
        return [reader for row in rows.tolist() if (reader := self._readers[row])]

    def vertices(self, reader: Reader) -> Records:
        return reader.vertices[: self.activity["vertex_count"][reader.row]]

    def log(self, reader: Reader) -> Records:
        """A ring, by the number of the delivery."""
        return reader.log[: self.activity["deliveries"][reader.row]]

    def log_in_order(self, reader: Reader) -> Records:
        """A copy, oldest first."""
        return np.roll(self.log(reader), -(self.activity["deliveries"][reader.row] % DELIVERIES))

    def latest_place(self, reader: Reader, key: int) -> int | None:
        """In the log, of the latest delivery of a document."""
        log = self.log(reader)
        found = (log["key"] == key).nonzero()[0]
        return (
            int(found[((found - self.activity["deliveries"][reader.row]) % len(log)).argmax()]) if len(found) else None
        )

    def delivered_score(self, reader: Reader, key: int) -> float | None:
        place = self.latest_place(reader, key)
        return None if place is None else round(float(reader.log["score"][place]), 4)

    def add(self, definition: Definition) -> Reader:
        reader = self.by_id[definition.id] = self._allot(definition)
        rank = bisect_left(self.sorted_ids, definition.id)
        self.sorted_ids.insert(rank, definition.id)
        self._sorted_rows.insert(rank, reader.row)
        return reader

    def remove(self, reader: Reader) -> None:
        rank = bisect_left(self.sorted_ids, reader.definition.id)
        del self.by_id[reader.definition.id], self.sorted_ids[rank], self._sorted_rows[rank]
        self._release(reader)

    @contextmanager
    def scratch(self, definition: Definition) -> Iterator[Reader]:
        """A copy of the profile with this id, or a new one, on which to try things without trace."""
        reader, original = self._allot(definition), self.by_id.get(definition.id)
        if original:
            self.copy(self, original, reader)
        try:
            yield reader
        finally:
            self._release(reader)

    def copy(self, source: "Table", original: Reader, reader: Reader) -> None:
        """The two then share their judgements."""
        self.beliefs[reader.row], self.activity[reader.row] = (
            source.beliefs[original.row],
            source.activity[original.row],
        )
        for name in layout.ARRAYS:
            self.attach(reader, name, getattr(original, name).copy())
        reader.definition, reader.judgements = original.definition, original.judgements
        reader.timeline = original.timeline.copy()

    def attach(self, reader: Reader, name: str, rows: Records) -> None:
        setattr(reader, name, rows)
        address = self.addresses[reader.row]
        address[name], address[f"{name}_size"] = rows.ctypes.data, len(rows)

    def make_room(self, rows: Longs, more: Longs | int) -> None:
        """Kernels cannot grow arrays: ensure that each of these profiles can take so many more documents."""
        for name, used, limit in (("vertices", "vertex_count", layout.VERTICES), ("log", "deliveries", DELIVERIES)):
            needed = np.minimum(self.activity[used][rows] + more, limit)
            short = needed > self.addresses[f"{name}_size"][rows]
            for reader, size in zip(self.at(rows[short]), needed[short].tolist(), strict=True):
                self.attach(reader, name, grown(getattr(reader, name), min(max(3 * size, 48), limit))[:limit])

    def _allot(self, definition: Definition) -> Reader:
        if not self._free:
            self._free.append(len(self._readers))
            self._readers.append(None)
            for name in ("beliefs", "activity", "addresses", "changed", "names"):
                setattr(self, name, grown(getattr(self, name), len(self._readers)))
        reader, self._ranks = Reader(definition, self._free.pop()), None
        self.names[reader.row] = definition.id, blake2b(definition.id.encode(), digest_size=8).hexdigest()
        self._readers[reader.row] = reader
        return reader

    def _release(self, reader: Reader) -> None:
        for records in (self.beliefs, self.activity, self.addresses, self.changed):
            records[reader.row : reader.row + 1].view(np.uint8)[:] = 0
        self._readers[reader.row] = None
        self._free.append(reader.row)
