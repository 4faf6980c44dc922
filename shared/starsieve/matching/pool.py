"""The documents that some profile's graph or log refers to, held once for all profiles.

A document's slot depends on the other profiles, so nothing that is decided or stored may depend on it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from starsieve.kernels.arrays import grown
from starsieve.kernels.compiled import Flags, Longs, Record, Records, kernel, rows_at, step
from starsieve.matching.layout import DELIVERY, VERTEX
from starsieve.matching.table import Table
from starsieve.profiles.facts import DELIVERIES, FRESH, LEAF, Excerpt
from starsieve.stream.vectors import ENTRY, VECTOR, Vectors, entries_of

# The last similarity measured to each document, so that one measurement serves every profile.
MEASURE = np.dtype([("to", "i8"), ("similarity", "f4")], align=True)
NO_SLOT = -1
FREE, ENTRIES_USED = range(2)
NOTHING = Excerpt("-")


class Slots(NamedTuple):
    """The pool as kernels see it. It is valid until the pool next grows."""

    documents: Records
    entries: Records
    measures: Records
    free: Longs
    counts: Longs


class Pool:
    def __init__(self) -> None:
        documents, entries, measures = (np.zeros(0, dtype) for dtype in (VECTOR, ENTRY, MEASURE))
        self.slots = Slots(documents, entries, measures, np.zeros(0, np.int64), np.zeros(2, np.int64))
        self.excerpts = np.zeros(0, object)
        self.ids = np.full(1, None, object)  # NO_SLOT falls on the last
        self._sweep_at = 4096

    @contextmanager
    def taking(self, vectors: Vectors, excerpt_of: Callable[[int], Excerpt]) -> Iterator[Longs]:
        """Lets kernels `hold` any of these documents, and gives the array in which they note each one's slot."""
        self._reserve(len(vectors.documents), len(vectors.entries))
        taken = np.full(len(vectors.documents), NO_SLOT)
        yield taken
        for number in np.flatnonzero(taken != NO_SLOT).tolist():
            self._name(taken[number], excerpt_of(number))

    def put(self, excerpt: Excerpt, document: Records, entries: Records) -> int:
        """Hold one document, whose record says where its own entries lie."""
        self._reserve(1, int(document["size"][0]))
        slot = _put(self.slots, document, entries)
        self._name(slot, excerpt)
        return slot

    def absorb(self, other: "Pool") -> Longs:
        """Hold all that another pool does. Gives the slot here for each slot there, and NO_SLOT for NO_SLOT."""
        theirs, used = np.flatnonzero(other.slots.documents["key"]), other.slots.counts[ENTRIES_USED]
        self._reserve(len(theirs), used)
        documents, entries, measures, free, counts = self.slots
        counts[FREE] -= len(theirs)
        ours, slots = free[counts[FREE] :][: len(theirs)], np.full(len(other.ids), NO_SLOT)
        slots[theirs], documents[ours], measures["to"][ours] = ours, other.slots.documents[theirs], -1
        self.excerpts[ours], self.ids[ours] = other.excerpts[theirs], other.ids[theirs]
        documents["start"][ours] += counts[ENTRIES_USED]
        entries[counts[ENTRIES_USED] :][:used] = other.slots.entries[:used]
        counts[ENTRIES_USED] += used
        return slots

    def tidy(self, table: Table) -> None:
        if len(self.slots.documents) - self.slots.counts[FREE] > self._sweep_at:
            self.sweep(table)

    def sweep(self, table: Table) -> None:
        """Drop the documents that nobody needs, the terms of those in no graph, and the text of aged deliveries."""
        documents, entries, _, free, counts = self.slots
        logged, fresh, linked = np.zeros((3, len(documents) + 1), np.bool_)  # NO_SLOT falls on the extra one
        _mark(table.activity, table.addresses, logged, fresh, linked)
        aged = np.flatnonzero((logged & ~fresh & ~linked)[:-1])
        self.excerpts[aged] = [excerpt.aged() for excerpt in self.excerpts[aged]]
        documents["size"] *= linked[:-1]
        kept, dropped = np.flatnonzero(linked[:-1]), np.flatnonzero(~(logged | linked)[:-1])
        counts[ENTRIES_USED] = _compact(documents, entries, kept[np.argsort(documents["start"][kept], kind="stable")])
        documents["key"][dropped], self.excerpts[dropped], self.ids[dropped] = 0, NOTHING, None
        free[: len(dropped)], counts[FREE] = dropped, len(dropped)
        self._sweep_at = 4096 + 3 * (len(documents) - len(dropped)) // 2

    def _name(self, slot: int, excerpt: Excerpt) -> None:
        self.excerpts[slot], self.ids[slot] = excerpt, excerpt.id

    def _reserve(self, documents: int, entries: int) -> None:
        old = self.slots
        size, free = len(old.documents), old.counts[FREE]
        wanted = size + max(documents - free, 0)
        if wanted > size or old.counts[ENTRIES_USED] + entries > len(old.entries):
            new = self.slots = Slots(
                grown(old.documents, wanted),
                grown(old.entries, old.counts[ENTRIES_USED] + entries),
                grown(old.measures, wanted),
                grown(old.free, wanted),
                old.counts,
            )
            added = np.arange(size, len(new.documents))[::-1]
            new.free[free : free + len(added)], new.counts[FREE] = added, free + len(added)
            self.excerpts, self.ids = grown(self.excerpts, wanted), np.append(self.ids, np.full(len(added), None))


@step
def hold(pool: Slots, document: Record, entries: Records) -> int:
    pool.counts[FREE] -= 1
    slot, start = pool.free[pool.counts[FREE]], pool.counts[ENTRIES_USED]
    pool.documents[slot] = document
    pool.documents[slot]["start"], pool.documents[slot]["size"], pool.measures[slot]["to"] = start, len(entries), -1
    for i in range(len(entries)):
        pool.entries[start + i] = entries[i]
    pool.counts[ENTRIES_USED] += len(entries)
    return slot  # type: ignore[no-any-return]


@kernel
def _put(pool: Slots, documents: Records, entries: Records) -> int:
    return hold(pool, documents[0], entries_of(documents[0], entries))


@kernel
def _mark(activity: Records, addresses: Records, logged: Flags, fresh: Flags, linked: Flags) -> None:
    for row in range(len(activity)):
        vertices = rows_at(addresses[row]["vertices"], activity[row]["vertex_count"], VERTEX)
        log = rows_at(addresses[row]["log"], min(activity[row]["deliveries"], DELIVERIES), DELIVERY)
        for i in range(len(vertices)):
            linked[vertices[i]["slot"]] = True
        for i in range(len(log)):
            logged[log[i]["slot"]] = True
        for age in range(min(len(log), FRESH + LEAF)):
            fresh[log[(activity[row]["deliveries"] - 1 - age) % DELIVERIES]["slot"]] = True


@kernel
def _compact(documents: Records, entries: Records, in_order: Longs) -> int:
    used = 0
    for slot in in_order:
        document = documents[slot]
        for i in range(document["size"]):
            entries[used + i] = entries[document["start"] + i]
        document["start"] = used
        used += document["size"]
    return used
