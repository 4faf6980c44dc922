"""The ids that the stream has brought, to tell a repeat from an update."""

from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Flags, Longs, Records, kernel
from starsieve.kernels.hashing import MISSING, HashTable, finish, mix, row_of
from starsieve.stream.sheets import Sheet, fields_of, keys_of

SEEN = 2**19
UNKNOWN_FIELDS = 0  # of a sighting from format 1, which did not note them

# `revision` differs each time that an id's content changes, also back to what it was.
SIGHTING = np.dtype([("key", "<i8"), ("content", "<i8"), ("fields", "<i8"), ("revision", "<i8")])


class Admitted(NamedTuple):
    revisions: Longs  # 0 for a repeat
    same_text: Flags  # an update of its other fields only


class Sightings:
    def __init__(self) -> None:
        self.rows = np.zeros(SEEN, SIGHTING)  # a ring, by position
        self._positions = HashTable()

    def admit(self, sheet: Sheet, position: int) -> Admitted:
        """Note the pages as seen. Those that are no repeats take the positions from this one on."""
        pages = sheet.pages
        if self._positions.size > 3 * SEEN // 2:
            self.index(position)
        self._positions.reserve(len(pages))
        arrived = np.zeros(len(pages), SIGHTING)
        arrived["key"], arrived["content"] = keys_of([page.id for page in pages]), sheet.contents()
        arrived["fields"] = fields_of(pages)
        same_text = np.array([page.links is not None for page in pages])
        self._positions.size += _admit(self._positions.rows, self.rows, position, arrived, same_text)
        return Admitted(arrived["revision"].copy(), same_text)

    def latest(self, keys: Longs) -> Longs:
        """The position of each key's latest sighting, or MISSING."""
        positions = self._positions.get(keys)
        return np.where(self.rows["key"][positions % SEEN] == keys, positions, MISSING)

    def erase(self, key: int, position: int) -> list[int]:
        """Gives the positions at which it was seen."""
        rows = np.flatnonzero(self.rows["key"][:position] == key)
        self.rows[rows] = 0
        return [position - 1 - (position - 1 - row) % SEEN for row in rows.tolist()]

    def index(self, position: int) -> None:
        positions = np.arange(max(0, position - SEEN), position)
        keys = self.rows["key"][positions % SEEN]
        self._positions = HashTable()
        self._positions.put(keys[keys != 0], positions[keys != 0])


@kernel
def _admit(positions: Longs, sightings: Records, position: int, arrived: Records, same_text: Flags) -> int:
    """`same_text` comes in as whether the page was HTML, of which format 1 hashed other text than is kept now."""
    added = 0
    for i in range(len(arrived)):
        new, was_html = arrived[i], same_text[i]
        row, before, change, same_text[i] = row_of(positions, new["key"]), new["key"], new["content"], False
        last = sightings[positions[row, 1] % SEEN]
        if positions[row, 0] and positions[row, 1] >= position - SEEN and last["key"] == new["key"]:
            unknown = last["fields"] == UNKNOWN_FIELDS
            if last["content"] == new["content"] and (unknown or last["fields"] == new["fields"]):
                continue
            same_text[i] = last["content"] == new["content"] or (unknown and was_html)
            before, change = last["revision"], mix(new["content"], new["fields"])
        added += positions[row, 0] == 0
        positions[row, 0], positions[row, 1] = new["key"], position
        new["revision"] = finish(mix(finish(before), change))
        sightings[position % SEEN] = new
        position += 1
    return added
