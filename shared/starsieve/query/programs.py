"""Conditions as branching programs, and the kernels that run them.

A step asks whether the page has any of a sorted run of atoms, and names the next step for either answer. A negative
step ends the program. So nothing is asked once the outcome is known, and a run of 100,000 alternatives costs a few
binary searches.
"""

from array import array
from collections.abc import Callable, Iterable

import numpy as np

from starsieve.kernels.compiled import Ints, Longs, kernel, step
from starsieve.query.finding.finder import Found
from starsieve.query.multimap import LOW
from starsieve.query.tree import AllOf, AnyOf, Atom, Node, Not

FIRST, LAST, IF_FOUND, IF_ABSENT = range(4)
SHORT_RUN = 32  # in a longer run, the page's atoms are looked up instead


def ending(outcome: int) -> int:
    return -1 - outcome


class Programs:
    """It only grows."""

    def __init__(self, number: Callable[[Atom], int]) -> None:
        self._number = number
        self._steps = array("i")
        self._atoms = array("i")
        self._labels = array("i")  # beside each atom: what to report for it
        self._places = np.zeros(0, np.int32)  # scratch for the kernels

    def __len__(self) -> int:
        return len(self._atoms)

    def add(self, node: Node, if_true: int, if_false: int) -> int:
        """The first step."""
        if isinstance(node, Not):
            return self.add(node.part, if_false, if_true)
        if isinstance(node, AllOf):
            for part in reversed(node.parts):
                if_true = self.add(part, if_true, if_false)
            return if_true
        atoms = set()
        for part in node.parts if isinstance(node, AnyOf) else (node,):
            if isinstance(part, AllOf | AnyOf | Not):
                if_false = self.add(part, if_true, if_false)
            else:
                atoms.add((self._number(part), 0))
        return self.add_step(atoms, if_true, if_false) if atoms else if_false

    def add_step(self, labelled: Iterable[tuple[int, int]], if_found: int = 0, if_absent: int = 0) -> int:
        first = len(self._atoms)
        for atom, label in sorted(labelled):
            self._atoms.append(atom)
            self._labels.append(label)
        self._steps.extend((first, len(self._atoms), if_found, if_absent))
        return len(self._steps) // 4 - 1

    def outcomes(self, pages: Longs, steps: Longs, found: Found, atom_count: int) -> Longs:
        """Runs a program for each page from the step beside it."""
        outcomes = steps.copy()
        _run(*self._tables(pages, found, atom_count), pages, outcomes)
        return -1 - outcomes

    def labels(self, pages: Longs, steps: Longs, found: Found, atom_count: int) -> Found:
        """`i << 32 | label` for each atom of `steps[i]` that `pages[i]` has, with its span."""
        count, labels = 4 * len(pages), np.frombuffer(self._labels, np.int32)
        while True:
            met = np.empty((count, 3), np.int64)
            count = _meet(*self._tables(pages, found, atom_count), pages, steps, met)
            if count <= len(met):
                pairs, members, hits = met[:count].T
                return Found(pairs << 32 | labels[members], found.spans[hits])

    def _tables(self, pages: Longs, found: Found, atom_count: int) -> tuple[Ints, Ints, Longs, Longs, Ints]:
        if len(self._places) < atom_count:
            self._places = np.zeros(2 * atom_count, np.int32)
        starts = np.searchsorted(found.keys, np.arange(pages.max(initial=0) + 2) << 32)
        steps, atoms = np.frombuffer(self._steps, np.int32).reshape(-1, 4), np.frombuffer(self._atoms, np.int32)
        return steps, atoms, found.keys & LOW, starts, self._places


@step
def _turn_to(hits: Longs, low: int, high: int, places: Ints) -> None:
    """Note where each atom of a page stands among the hits. Stale notes are told by the hit that they point to."""
    for hit in range(low, high):
        places[hits[hit]] = hit


@step
def _has(hits: Longs, low: int, high: int, places: Ints, atom: int) -> bool:
    return bool(low <= places[atom] < high and hits[places[atom]] == atom)


@step
def _bisect(atoms: Ints, first: int, last: int, atom: int) -> int:
    while first < last:
        middle = (first + last) // 2
        first, last = (middle + 1, last) if atoms[middle] < atom else (first, middle)
    return first


@kernel
def _run(steps: Ints, atoms: Ints, hits: Longs, starts: Longs, places: Ints, pages: Longs, current: Longs) -> None:
    for i in range(len(pages)):
        low, high = starts[pages[i]], starts[pages[i] + 1]
        if i == 0 or pages[i] != pages[i - 1]:
            _turn_to(hits, low, high, places)
        while current[i] >= 0:
            first, last, found = steps[current[i], FIRST], steps[current[i], LAST], False
            if last - first <= SHORT_RUN:
                for member in range(first, last):
                    found |= _has(hits, low, high, places, atoms[member])
            else:
                for hit in range(low, high):
                    member = _bisect(atoms, first, last, hits[hit])
                    found |= member < last and atoms[member] == hits[hit]
            current[i] = steps[current[i], IF_FOUND if found else IF_ABSENT]


@kernel
def _meet(
    steps: Ints, atoms: Ints, hits: Longs, starts: Longs, places: Ints, pages: Longs, chosen: Longs, met: Longs
) -> int:
    """Rows of pair, member and hit. Counts on when the room runs out."""
    count = 0
    for i in range(len(pages)):
        first, last = steps[chosen[i], FIRST], steps[chosen[i], LAST]
        low, high = starts[pages[i]], starts[pages[i] + 1]
        if i == 0 or pages[i] != pages[i - 1]:
            _turn_to(hits, low, high, places)
        member, hit = first, low
        while member < last and hit < high:
            if last - first > SHORT_RUN:
                member = _bisect(atoms, member, last, hits[hit])
                if member == last or atoms[member] != hits[hit]:
                    hit += 1
                    continue
            if _has(hits, low, high, places, atoms[member]):
                if count < len(met):
                    met[count, 0], met[count, 1], met[count, 2] = i, member, places[atoms[member]]
                count += 1
            member += 1
    return count
