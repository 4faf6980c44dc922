"""The conditions of all profiles, indexed so that a page meets only the queries that could match it."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Ints, Longs
from starsieve.query.conditions import MET, QUERY, Conditions
from starsieve.query.finding.finder import NOWHERE, AtomFinder, Found
from starsieve.query.multimap import LOW, Multimap, distinct
from starsieve.query.programs import Programs, ending
from starsieve.query.tree import asked_for, atoms_of, given_any, triggers
from starsieve.text.analysis import Analyses
from starsieve.text.pages import Page

# A slot holds one version of a profile's conditions: its row, and the first steps of three programs. They check its
# query for a page that has a trigger, check all its conditions, and list what was found.
ROW, QUERY_STEP, ALL_STEP, REPORT_STEP = range(4)
GONE = -1  # in place of the row
NOTHING = np.zeros(0, np.int64)


class ConditionIndex:
    """A pair is `page << 32 | row`, where the caller numbers its profiles by rows. Not thread-safe."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[Conditions, int]] = {}  # each with its size in the tables
        self._tables = _Tables()
        self._stale = 0

    def put(self, row: int, conditions: Conditions) -> None:
        self.remove(row)
        if conditions:
            self._held[row] = conditions, self._tables.add(row, conditions)

    def remove(self, row: int) -> None:
        if row in self._held:
            self._tables.drop(row)
            self._stale += self._held.pop(row)[1]
            if 2 * self._stale > len(self._tables.programs):
                held, self._tables, self._stale = self._held, _Tables(), 0
                self._held = {row: (each, self._tables.add(row, each)) for row, (each, _) in held.items()}

    def find(self, pages: Sequence[Page], analyses: Analyses) -> "Findings":
        """The findings hold until the next `put` or `remove`."""
        found = self._tables.atoms.find(pages, analyses).firsts() if self._held else Found(NOTHING, NOTHING)
        return Findings(self._tables, found)


class _Tables:
    """They only grow, and are built anew when half of them is stale. Slot 0 stands for no conditions."""

    def __init__(self) -> None:
        self.atoms = AtomFinder()
        self.programs = Programs(self.atoms.number)
        self.queries, self.watchers = Multimap(), Multimap()  # from an atom to slots
        self.labels: list[str] = []
        self._slots = array("i", [GONE, ending(QUERY), ending(MET), self.programs.add_step([])])
        self._slot_of_row = array("i", [0])  # the last stands for all later rows, and stays 0

    def add(self, row: int, conditions: Conditions) -> int:
        slot, size, number = len(self._slots) // 4, len(self.programs), self.atoms.number
        first, tree = ending(MET), conditions.query_tree
        for stage, node in reversed(conditions.clauses):
            first = self.programs.add(node, first, ending(stage))
            for needed in [node] if stage == QUERY else atoms_of(node):
                self.atoms.need(needed)
        for _, atom in conditions.watched:
            self.atoms.need(atom)
        query = ending(QUERY)
        reported = [(label, number(atom)) for label, atom in conditions.watched]
        self.watchers.add({atom for _, atom in reported}, slot)
        if tree and (atoms := triggers(tree)):
            self.queries.add({*map(number, atoms)}, slot)
            query = self.programs.add(given_any(tree, atoms), ending(MET), ending(QUERY))
            reported += [(atom.text, number(atom)) for atom in asked_for(tree)]
        labels: dict[str, int] = {}
        report = self.programs.add_step(
            {(atom, labels.setdefault(label, len(self.labels) + len(labels))) for label, atom in reported}
        )
        self.labels += labels
        self._slots.extend((row, query, first, report))
        self._slot_of_row.extend([0] * (row + 2 - len(self._slot_of_row)))
        self._slot_of_row[row] = slot
        return len(self.programs) - size

    def drop(self, row: int) -> None:
        self._slots[4 * self._slot_of_row[row] + ROW] = GONE
        self._slot_of_row[row] = 0

    def of_slots(self, slots: Longs | Ints, column: int) -> Longs:
        return np.frombuffer(self._slots, np.int32)[column::4][slots].astype(np.int64)

    def of_pairs(self, pairs: Longs, column: int) -> Longs:
        return self.of_slots(np.frombuffer(self._slot_of_row, np.int32).take(pairs & LOW, mode="clip"), column)


class Findings:
    """`queried` has the pairs whose query matches, and `watched` those with an entry of `always`. Both are sorted."""

    def __init__(self, tables: _Tables, found: Found) -> None:
        self._tables, self._found = tables, found
        self.queried = self.watched = NOTHING
        if tables.queries:
            pages, slots = self._candidates(tables.queries)
            met = self._outcomes(pages, tables.of_slots(slots, QUERY_STEP)) == MET
            self.queried = self._pairs(pages[met], slots[met])
        if tables.watchers:
            self.watched = self._pairs(*self._candidates(tables.watchers))

    def refusals(self, pairs: Longs) -> NDArray[np.int8]:
        """For each pair MET, or the first stage that it fails. Fastest if a page's pairs stand together."""
        if not len(self._tables.programs):
            return np.zeros(len(pairs), np.int8)
        return self._outcomes(pairs >> 32, self._tables.of_pairs(pairs, ALL_STEP)).astype(np.int8)

    def matches(self, pairs: Longs) -> tuple[list[list[str]], Longs]:
        """For each pair, the entries of `always` and the words of the query that were found, in the profile's order.

        Also the start and the end of the first in the page, or -1 if none stands in its title or text.
        """
        spans = np.full(len(pairs), NOWHERE << 32)
        if not self._tables.labels:
            return [[] for _ in range(len(pairs))], np.full((len(pairs), 2), -1)
        steps = self._tables.of_pairs(pairs, REPORT_STEP)
        met = self._tables.programs.labels(pairs >> 32, steps, self._found, len(self._tables.atoms))
        np.minimum.at(spans, met.keys >> 32, met.spans)
        keys = distinct(met.keys)
        labels = [*map(self._tables.labels.__getitem__, (keys & LOW).tolist())]
        bounds = np.searchsorted(keys, np.arange(len(pairs) + 1) << 32).tolist()
        places = np.where((spans >> 32 == NOWHERE)[:, None], -1, np.stack([spans >> 32, spans & LOW], axis=1))
        return [labels[start:end] for start, end in pairwise(bounds)], places

    def _candidates(self, triggered: Multimap) -> tuple[Longs, Longs]:
        hits, slots = triggered.find(self._found.keys & LOW)
        return self._found.keys[hits] >> 32, slots

    def _outcomes(self, pages: Longs, steps: Longs) -> Longs:
        return self._tables.programs.outcomes(pages, steps, self._found, len(self._tables.atoms))

    def _pairs(self, pages: Longs, slots: Longs) -> Longs:
        rows = self._tables.of_slots(slots, ROW)
        return distinct((pages << 32 | rows)[rows != GONE])
