"""Pages cut into words again, for the atoms that need more than a page's distinct terms."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Longs
from starsieve.text import characters
from starsieve.text.pages import Page
from starsieve.text.tokens import CHARACTER, FRAGMENT, SPELLING, Tokens, tokenise

# What stands between two words. Any other joint is named by its punctuation.
ANY_JOINT, SOFT_JOINT = 0, 1  # soft: nothing, spaces, a hyphen or an underscore
SOFT_POINTS = [0, *map(ord, " \t\n\r\f\v\x85\u200b\u2028\u2029-_")]
OPENING_POINTS = [*map(ord, "[({")]


class Hits(NamedTuple):
    """Each place at which something was found. `found` is an atom's number, unless the finder says otherwise."""

    found: Longs
    starts: Longs
    ends: Longs

    def only(self, chosen: object) -> "Hits":
        return Hits(*(column[chosen] for column in self))  # type: ignore[call-overload]


def gathered(parts: Sequence[Hits]) -> Hits:
    return Hits(*(np.concatenate([np.zeros(0, np.int64), *(part[i] for part in parts)]) for i in range(3)))


class Scan:
    """Places count in `text`, which has all the texts with a line break after each."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.text, self.edges = tokens, tokens.joined.text, tokens.joined.starts

    @classmethod
    def of(cls, pages: Sequence[Page]) -> "Scan":
        """Page i has the texts 2i and 2i + 1, so that no phrase runs from its title into its text."""
        return cls(tokenise([part for page in pages for part in (page.title, page.text)]))

    def hits_at(self, rows: Longs, found: Longs) -> Hits:
        return Hits(found, *(self.tokens.rows[name][rows].astype(np.int64) for name in ("start", "end")))

    @cached_property
    def word_rows(self) -> Longs:
        """The tokens that follow one another."""
        return np.flatnonzero(self.tokens.rows["kind"] <= FRAGMENT)

    @cached_property
    def word_starts(self) -> Longs:
        """With the end of the last text after them."""
        return np.append(self.tokens.rows["start"][self.word_rows], self.edges[-1]).astype(np.int64)

    def second_hashes(self) -> Longs:
        """For each word the hash of its other spelling (München, Muenchen), or else its own."""
        rows = self.tokens.rows
        words, afters = rows[self.word_rows], rows[np.minimum(self.word_rows + 1, len(rows) - 1)]
        respelled = (afters["kind"] == SPELLING) & (afters["start"] == words["start"])
        return np.where(respelled, afters["hash"], words["hash"])

    def text_at(self, places: Longs) -> Longs:
        return np.searchsorted(self.edges, places, "right") - 1

    def joints(self, ends: Longs, starts: Longs) -> Longs:
        """What stands between words that end and start at these places."""
        defanged = (starts - ends == 3) & np.isin(self._folded(ends), OPENING_POINTS)
        ends, starts = ends + defanged, starts - defanged
        first, last = self._folded(ends), self._folded(starts - 1)
        soft = (starts == ends) | (np.isin(first, SOFT_POINTS) & np.isin(last, SOFT_POINTS))
        return np.where(soft, SOFT_JOINT, first << 24 | last << 2 | np.minimum(starts - ends, 3))

    def half_words_before(self, places: Longs) -> Longs:
        """How far into the scan these places lie. `U.S.` is one word, and an ideograph half a word."""
        counted: Longs = self._half_words[np.searchsorted(self.word_starts, places)]
        return counted

    @cached_property
    def _half_words(self) -> Longs:
        words = self.tokens.rows[self.word_rows]
        before = self._folded(self.word_starts[:-1] - 1)
        attached = (words["start"] - np.roll(words["end"], 1) == 1) & np.isin(before, [*map(ord, "-_.'&")])
        unspaced = characters.KINDS[self.tokens.joined.points[words["start"]]] == characters.UNSPACED
        sizes = np.where(words["kind"] == CHARACTER, 1, np.where(unspaced, 0.5, 2 * ~attached))
        return np.append(0, sizes.cumsum()).astype(np.int64)

    def _folded(self, places: Longs) -> Longs:
        points: Longs = characters.FOLDS[self.tokens.joined.points[places], 0].astype(np.int64)
        return points
