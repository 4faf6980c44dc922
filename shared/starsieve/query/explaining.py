"""Questions about one profile's conditions, apart from any filter. Safe to ask from several threads."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from starsieve.messages import Profile
from starsieve.query.conditions import STAGE_NAMES, Conditions, compile_conditions
from starsieve.query.fields import HOST, LANGUAGE, META, values_of
from starsieve.query.finding.finder import NOWHERE, AtomFinder
from starsieve.query.index import ConditionIndex
from starsieve.query.multimap import LOW
from starsieve.query.tree import AllOf, AnyOf, Atom, Between, Near, Node, Not, Value, Words, asked_for, atoms_of
from starsieve.text.analysis import analyse, unpack
from starsieve.text.characters import composed
from starsieve.text.pages import Page

Span = tuple[int, int]
MOST_NAMED = 6  # alternatives in one sentence


class Search:
    """A query by itself. Raises InvalidCondition. Each thread needs its own."""

    def __init__(self, query: str) -> None:
        self._conditions, self._index = compile_conditions(Profile("search", query=query)), ConditionIndex()
        self._index.put(0, self._conditions)

    def matches(self, pages: Sequence[Page]) -> list[bool]:
        """An empty query matches everything."""
        matching = set((self._index.find(pages, unpack(analyse(pages))).queried >> 32).tolist())
        return [i in matching or not self._conditions for i in range(len(pages))]


def explain(conditions: Conditions, page: Page) -> tuple[str, str] | None:
    """The first stage that the page fails, and a sentence on why. None if it meets every condition."""
    finder, analyses = AtomFinder(), unpack(analyse([page]))
    for _, clause in conditions.clauses:
        for atom in atoms_of(clause):
            finder.number(atom)
    present, language = (
        set(finder.find([page], analyses, everything=True).keys.tolist()),
        analyses.documents["language"][0].decode(),
    )
    reasons = _Reasons(lambda atom: finder.number(atom) in present, lambda path: values_of(page, language, path))
    for stage, clause in conditions.clauses:
        if not reasons.holds(clause):
            sentence = reasons.why(clause, False)
            return STAGE_NAMES[stage], f"{sentence[0].upper()}{sentence[1:]}."
    return None


def highlights(conditions: Conditions, page: Page) -> tuple[list[Span], list[Span]]:
    """Where the entries of `always` and the query's words stand in `page.title`, and in `page.text`.

    The spans ascend, and do not overlap.
    """
    finder, tree = AtomFinder(), conditions.query_tree
    wanted = {
        finder.number(atom) for atom in (*(atom for _, atom in conditions.watched), *(asked_for(tree) if tree else ()))
    }
    keys, packed = finder.find([page], unpack(analyse([page])), everything=True)
    spans = sorted(
        {(span >> 32, span & LOW) for key, span in zip(keys.tolist(), packed.tolist(), strict=True) if key in wanted}
    )
    origin = len(composed(page.title)) + 1
    in_text = [(start - origin, end - origin) for start, end in spans if origin <= start < NOWHERE]
    return _as_written(page.title, [span for span in spans if span[0] < origin]), _as_written(page.text, in_text)


class _Reasons:
    def __init__(self, has: Callable[[Atom], bool], values: Callable[[str], list[object]]) -> None:
        self._has, self._values = has, values

    def holds(self, node: Node) -> bool:
        if isinstance(node, AllOf | AnyOf):
            return (all if isinstance(node, AllOf) else any)(map(self.holds, node.parts))
        return not self.holds(node.part) if isinstance(node, Not) else self._has(node)

    def why(self, node: Node, holds: bool) -> str:
        """Why the node holds, or why it does not."""
        if isinstance(node, Not):
            return self.why(node.part, not holds)
        if not isinstance(node, AllOf | AnyOf):
            return self._why_atoms([node], holds)
        if isinstance(node, AnyOf) == holds:
            return self.why(next(part for part in node.parts if self.holds(part) == holds), holds)
        atoms = [part for part in node.parts if not isinstance(part, AllOf | AnyOf | Not | Near)]
        if not holds and len(atoms) == len(node.parts) and len({getattr(atom, "path", "") for atom in atoms}) == 1:
            return self._why_atoms(atoms, holds)
        more = ", and so on" if len(node.parts) > MOST_NAMED else ""
        return ", and ".join(dict.fromkeys(self.why(part, holds) for part in node.parts[:MOST_NAMED])) + more

    def _why_atoms(self, atoms: Sequence[Atom], holds: bool) -> str:
        """One atom, or alternatives of one kind that all fail."""
        atom = atoms[0]
        if isinstance(atom, Value | Between):
            name = {HOST: "its host", LANGUAGE: "its language"}.get(atom.path, f"its `{atom.path.removeprefix(META)}`")
            actual = _listed([f"`{value}`" for value in self._values(atom.path)], "and") or "unknown"
            return f"{name} is {actual}, " + ("which is excluded" if holds else f"not {_named(atoms)}")
        if isinstance(atom, Near):
            for side in (atom.left, atom.right):
                if not any(map(self._has, side)):
                    return self._why_atoms(side, False)
            distance = f"within {atom.distance} word{'s' * (atom.distance != 1)}"
            close = f"{_named(atom.left)} is {'' if holds else 'not '}{distance} of {_named(atom.right)}"
            return close + ", which is excluded" * holds
        return f"it has {_named(atoms)}, which is excluded" if holds else f"it does not have {_named(atoms)}"


def _named(atoms: Iterable[Atom]) -> str:
    return _listed([*map(_name, atoms)], "or")


def _name(atom: Atom) -> str:
    assert not isinstance(atom, Near)
    if isinstance(atom, Between):
        bounds = (("at least", atom.low), ("at most", atom.high))
        return " and ".join(f"{words} {bound:.15g}" for words, bound in bounds if math.isfinite(bound))
    case = " in this letter case" * (isinstance(atom, Words) and atom.exact)
    return f"`{atom.text}`{case}{' in the title' * (not isinstance(atom, Value) and atom.in_title)}"


def _listed(names: list[str], conjunction: str) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} others"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _as_written(text: str, spans: list[Span]) -> list[Span]:
    """From sorted spans of the composed text to merged ones of the text itself."""
    if composed(text) != text:
        pieces = re.findall(r"[\w\u0300-\u036f\u3099\u309a]+|.", text, re.DOTALL)
        written, shorter = ([0, *accumulate(map(len, each))] for each in (pieces, map(composed, pieces)))
        last = len(pieces)
        spans = [(written[bisect_right(shorter, a) - 1], written[min(bisect_left(shorter, b), last)]) for a, b in spans]
    merged: list[Span] = []
    for start, end in spans:
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
