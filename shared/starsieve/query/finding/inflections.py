"""Finds single words in any inflection, by their terms: those of any language, and those of the page's own."""

from collections.abc import Sequence

import numpy as np

from starsieve.kernels.compiled import Longs, Terms
from starsieve.query.multimap import Multimap
from starsieve.text.characters import composed, lower
from starsieve.text.stemming import STEMMER_OF, sought_stems, terms_of
from starsieve.text.word_terms import is_stop_word, word_terms


class _Language:
    def __init__(self) -> None:
        self.atoms = Multimap()  # by term
        self.stop_words: dict[int, str] = {}  # by atom
        self.words_read = 0


class InflectionFinder:
    """A word is stemmed in a language when the first page in that language comes."""

    def __init__(self) -> None:
        self._words: list[tuple[int, str, bool]] = []
        self._any_language = _Language()
        self._languages: dict[str, _Language] = {}

    def add(self, atom: int, word: str, inflected: bool = True) -> None:
        """If not `inflected`, the word's own form is found, and perhaps some others. That spares its stemming."""
        self._words.append((atom, lower(composed(word)), inflected))

    def find(self, terms: Terms, starts: Longs, languages: Sequence[str]) -> tuple[Longs, Longs]:
        """Indices of terms, and their atoms. Text i has `terms[starts[i] : starts[i + 1]]`."""
        keys = terms.astype(np.int64)
        found = [self._in_any().atoms.find(keys if self._words else keys[:0])]
        for language in set(languages):
            if atoms := self._in(language).atoms:
                chosen = np.flatnonzero(np.repeat([each == language for each in languages], np.diff(starts)))
                indices, numbers = atoms.find(keys[chosen])
                found.append((chosen[indices], numbers))
        return np.concatenate([indices for indices, _ in found]), np.concatenate([numbers for _, numbers in found])

    def stop_words(self, language: str) -> dict[int, str]:
        """Those that the analysis of a page in this language may have left out, by their atoms."""
        return self._in(language).stop_words

    def _in_any(self) -> _Language:
        read = self._any_language
        if unread := self._words[read.words_read :]:
            read.words_read = len(self._words)
            for (atom, word, _), found in zip(unread, word_terms([word for _, word, _ in unread], "en"), strict=True):
                read.atoms.add(found.terms, atom)
                if found.stop:
                    read.stop_words[atom] = word
        return read

    def _in(self, code: str) -> _Language:
        read = self._languages.get(code) or self._languages.setdefault(code, _Language())
        if unread := self._words[read.words_read :]:
            read.words_read = len(self._words)
            read.stop_words |= self._in_any().stop_words
            read.stop_words |= {atom: word for atom, word, _ in unread if is_stop_word(word, (code,))}
            if code in STEMMER_OF:
                stems = [
                    (stem, atom)
                    for atom, word, inflected in unread
                    if inflected
                    for stem in {*sought_stems(word, code)}
                ]
                read.atoms.add_each(terms_of([stem for stem, _ in stems]), np.array([atom for _, atom in stems]))
        return read
