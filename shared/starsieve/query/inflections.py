"""Finds single words in any inflection, by their terms in the language of each page."""

from collections.abc import Sequence

import numpy as np

from starsieve.kernels.compiled import Longs, Terms
from starsieve.query.multimap import Multimap
from starsieve.text.word_terms import is_stop_word, word_terms


class _Language:
    def __init__(self) -> None:
        self.atoms = Multimap()  # by term
        self.stop_atoms: set[int] = set()
        self.words_read = self.forms_read = 0


class InflectionFinder:
    """A word is stemmed in a language when the first page in that language comes."""

    def __init__(self) -> None:
        self._words: list[tuple[int, str]] = []
        self._languages: dict[str, _Language] = {}
        self._forms: list[tuple[int, str]] = []
        self._any_language = _Language()

    def add(self, atom: int, word: str) -> None:
        self._words.append((atom, word))

    def add_form(self, atom: int, word: str) -> None:
        """Only this form need be found. One term does that in all languages, which spares a long list its stemming."""
        self._forms.append((atom, word))

    def find(self, terms: Terms, starts: Longs, languages: Sequence[str]) -> tuple[Longs, Longs]:
        """Indices of terms, and their atoms. Text i has `terms[starts[i] : starts[i + 1]]`."""
        keys = terms.astype(np.int64)
        found = [_read(self._any_language, self._forms, "en").atoms.find(keys if self._forms else keys[:0])]
        for language in set(languages) if self._words else ():
            atoms = _read(self._languages.setdefault(language, _Language()), self._words, language).atoms
            chosen = np.flatnonzero(np.repeat([each == language for each in languages], np.diff(starts)))
            indices, numbers = atoms.find(keys[chosen])
            found.append((chosen[indices], numbers))
        return np.concatenate([indices for indices, _ in found]), np.concatenate([numbers for _, numbers in found])

    def stop_atoms(self, language: str) -> set[int]:
        """Those that the analysis of a page in this language may have left out."""
        own = _read(self._languages.setdefault(language, _Language()), self._words, language)
        everywhere = _read(self._any_language, self._forms, "en").stop_atoms
        unread, own.forms_read = self._forms[own.forms_read :], len(self._forms)
        own.stop_atoms.update(atom for atom, word in unread if atom in everywhere or is_stop_word(word, [language]))
        return own.stop_atoms


def _read(language: _Language, words: list[tuple[int, str]], code: str) -> _Language:
    if unread := words[language.words_read :]:
        for (atom, _), (terms, stop) in zip(unread, word_terms([word for _, word in unread], code), strict=True):
            language.atoms.add(set(terms), atom)
            if stop:
                language.stop_atoms.add(atom)
        language.words_read = len(words)
    return language
