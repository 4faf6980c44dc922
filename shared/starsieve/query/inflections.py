"""Finds single words in any inflection, by their terms in the language of each page."""

from collections.abc import Sequence

import numpy as np

from starsieve.kernels.compiled import Longs, Terms
from starsieve.query.multimap import Multimap
from starsieve.text.word_terms import word_terms


class _Language:
    def __init__(self) -> None:
        self.atoms = Multimap()  # by term
        self.words_read = 0
        self.stop_atoms: set[int] = set()


class InflectionFinder:
    """A word is stemmed in a language when the first page in that language comes."""

    def __init__(self) -> None:
        self._words: list[str] = []
        self._atoms: list[int] = []
        self._languages: dict[str, _Language] = {}

    def __bool__(self) -> bool:
        return bool(self._words)

    def add(self, atom: int, word: str) -> None:
        self._words.append(word)
        self._atoms.append(atom)

    def find(self, terms: Terms, starts: Longs, languages: Sequence[str]) -> tuple[Longs, Longs]:
        """Indices of terms, and their atoms. Text i has `terms[starts[i] : starts[i + 1]]`."""
        numbers = {language: i for i, language in enumerate(dict.fromkeys(languages))}
        of_terms = np.repeat(np.array([numbers[language] for language in languages], np.int16), np.diff(starts))
        indices, atoms = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for language, number in numbers.items():
            chosen = np.flatnonzero(of_terms == number)
            found = self._in(language).atoms.find(terms[chosen].astype(np.int64))
            indices.append(chosen[found[0]])
            atoms.append(found[1])
        return np.concatenate(indices), np.concatenate(atoms)

    def stop_atoms(self, language: str) -> set[int]:
        """Those that the analysis of a page in this language may have left out."""
        return self._in(language).stop_atoms

    def _in(self, code: str) -> _Language:
        language = self._languages.get(code) or self._languages.setdefault(code, _Language())
        if (read := language.words_read) < len(self._words):
            for atom, (terms, stop) in zip(self._atoms[read:], word_terms(self._words[read:], code), strict=True):
                language.atoms.add(set(terms), atom)
                if stop:
                    language.stop_atoms.add(atom)
            language.words_read = len(self._words)
        return language
