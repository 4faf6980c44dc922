"""Decides which pages must be scanned.

A page's analysis has its distinct terms, without stop words. That settles most single words. For any other atom there
are *signs*: atoms that the terms do settle, and of which a page with that atom must have one.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence, Set

import numpy as np

from starsieve.kernels.compiled import Flags, Longs
from starsieve.query.finding.inflections import InflectionFinder
from starsieve.query.multimap import distinct
from starsieve.query.tree import AllOf, AnyOf, Atom, Between, Near, Node, Value, atoms_of, triggers

NO_SIGN = 0  # in place of an atom's number


class _Plan:
    """For pages in one language."""

    def __init__(self) -> None:
        self.needs_read = 0
        self.scans_all = False
        self.signs = array("b")  # a flag for each atom


class ScanPlanner:
    def __init__(self, number: Callable[[Atom], int], words: InflectionFinder) -> None:
        self._number, self._words = number, words
        self._signs: dict[int, list[int]] = {}  # of each atom that takes a scan; a phrase has one for each spelling
        self._needs: list[tuple[Node, tuple[int, ...]]] = []
        self._plans: dict[str, _Plan] = {}

    def add_sign(self, phrase: int, sign: int) -> None:
        self._signs.setdefault(phrase, []).append(sign)

    def need(self, node: Node) -> None:
        """All its atoms must be known of any page that may match it."""
        self._needs.append((node, tuple(map(self._number, atoms_of(node)))))

    def pages_to_scan(self, pages: Longs, atoms: Longs, languages: Sequence[str], atom_count: int) -> Longs:
        """From the atoms that are known of each page so far."""
        chosen = [pages[:0]]
        for language in set(languages):
            plan = self._plan(language, atom_count)
            is_in_it: Flags = np.array([each == language for each in languages])
            if plan.scans_all:
                chosen.append(np.flatnonzero(is_in_it))
            else:
                signed = pages[np.frombuffer(plan.signs, np.bool_)[atoms]]
                chosen.append(signed[is_in_it[signed]])
        return distinct(np.concatenate(chosen))

    def _plan(self, language: str, atom_count: int) -> _Plan:
        plan, stop_words = self._plans.setdefault(language, _Plan()), self._words.stop_words(language).keys()
        plan.signs.frombytes(bytes(atom_count - len(plan.signs)))
        while plan.needs_read < len(self._needs) and not plan.scans_all:
            node, numbers = self._needs[plan.needs_read]
            plan.needs_read += 1
            if not (stop_words.isdisjoint(numbers) and self._signs.keys().isdisjoint(numbers)):
                signs = self._signs_of(node, stop_words)
                plan.scans_all = signs is None
                for sign in signs or ():
                    plan.signs[sign] = True
        return plan

    def _signs_of(self, node: Node, stop_words: Set[int]) -> Iterable[int] | None:
        if isinstance(node, Near):
            return self._signs_of(AllOf((AnyOf(node.left), AnyOf(node.right))), stop_words)
        if isinstance(node, Value | Between):
            return None
        if isinstance(node, Atom):
            signs = self._signs.get(number := self._number(node), [number])
            return None if NO_SIGN in signs or not stop_words.isdisjoint(signs) else signs
        atoms = triggers(node, usable=lambda atom: self._signs_of(atom, stop_words) is not None)
        return None if atoms is None else [sign for atom in atoms for sign in self._signs_of(atom, stop_words) or ()]
