"""Numbers the atoms of all profiles, and finds those that each page has."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from starsieve.kernels.compiled import Longs
from starsieve.query.fields import FieldFinder
from starsieve.query.finding.addresses import AddressFinder
from starsieve.query.finding.inflections import InflectionFinder
from starsieve.query.finding.phrases import PhraseFinder
from starsieve.query.finding.planning import NO_SIGN, ScanPlanner
from starsieve.query.finding.proximity import NearFinder
from starsieve.query.finding.scan import Hits, Scan, gathered
from starsieve.query.multimap import LOW
from starsieve.query.tree import Atom, Indicator, Near, Node, Words
from starsieve.text.analysis import Analyses
from starsieve.text.characters import composed
from starsieve.text.pages import Page
from starsieve.text.tokens import WORD, Tokens, tokenise
from starsieve.text.word_terms import token_terms

SCANNED_AT_ONCE = 2**21  # characters; bounds the memory that tokens take
NOWHERE = 2**31 - 1  # the start and the end of what is not in the text: a field's value, or a link's address


class Found(NamedTuple):
    """`page << 32 | atom` and `start << 32 | end`. Places count in the title, a line break and the text."""

    keys: Longs
    spans: Longs

    def firsts(self) -> "Found":
        """Sorted, with the first place of each atom in each page."""
        order = np.argsort(self.keys)
        keys = self.keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        return Found(keys[starts], np.minimum.reduceat(self.spans[order], starts))


class AtomFinder:
    """It only grows. What it finds of an atom does not depend on the other atoms."""

    def __init__(self) -> None:
        self._numbers: dict[Atom, int] = {}
        self._in_title = array("b", [False])
        self._unread: list[tuple[int, Words]] = []
        self._inflections = InflectionFinder()
        self._phrases = PhraseFinder(self._inflected_word)
        self._addresses = AddressFinder()
        self._nears = NearFinder()
        self._fields = FieldFinder()
        self._planner = ScanPlanner(self.number, self._inflections)
        self._stop_words: set[int] = set()
        self._forms: dict[str, int] = {"": NO_SIGN}  # the words that serve as signs of phrases

    def __len__(self) -> int:
        return len(self._in_title)

    def number(self, atom: Atom) -> int:
        return self._numbers.get(atom) or self._add(atom)

    def need(self, node: Node) -> None:
        """Have `find` look for all its atoms in each page that may match it."""
        self._planner.need(node)

    def find(self, pages: Sequence[Page], analyses: Analyses, everything: bool = False) -> Found:
        """The first place of each atom that is needed, and perhaps more. With `everything`, all places of all atoms."""
        self._read_words()
        languages = analyses.documents["language"].astype(str).tolist()
        addresses = self._find_addresses(pages)
        found = self._in_titles(pages, _joined([self._find_terms(analyses, languages), addresses]))
        if everything:
            chosen = np.arange(len(pages))
        else:
            chosen = self._planner.pages_to_scan(found.keys >> 32, found.keys & LOW, languages, len(self))
        sizes = np.cumsum([len(pages[i].title) + len(pages[i].text) for i in chosen.tolist()]) // SCANNED_AT_ONCE
        parts = np.split(chosen, np.flatnonzero(np.diff(sizes)) + 1) if len(chosen) else []
        scanned = [self._scan(pages, languages, part, addresses, everything) for part in parts]
        fields = np.fromiter(self._fields.find(pages, languages), np.int64)
        return _joined([found, *scanned, Found(fields, np.full_like(fields, NOWHERE << 32 | NOWHERE))])

    def _add(self, atom: Atom) -> int:
        number = self._numbers[atom] = len(self._in_title)
        self._in_title.append(isinstance(atom, Words | Indicator) and atom.in_title)
        if isinstance(atom, Words):
            self._unread.append((number, atom))
        elif isinstance(atom, Indicator):
            self._addresses.add(number, atom)
        elif isinstance(atom, Near):
            self._planner.add_sign(number, NO_SIGN)
            self._nears.add(number, {*map(self.number, atom.left)}, {*map(self.number, atom.right)}, atom.distance)
        else:
            self._fields.add(number, atom)
        return number

    def _inflected_word(self, word: str) -> int:
        return self.number(Words(word, inflected=True))

    def _read_words(self) -> None:
        """Tokenising many at once is much cheaper than each as its profile is put."""
        while unread := self._unread:
            self._unread = []
            tokens = tokenise([atom.text if atom.inflected else "" for _, atom in unread])
            phrases = []
            for (number, atom), is_word in zip(unread, _are_single_words(tokens), strict=True):
                if is_word:
                    self._inflections.add(number, atom.text)
                else:
                    phrases.append((number, atom))
            for number, sign in self._phrases.add(phrases) if phrases else ():
                self._planner.add_sign(number, self._form(sign) if isinstance(sign, str) else sign)

    def _form(self, word: str) -> int:
        if word not in self._forms:
            self._forms[word] = len(self)
            self._inflections.add(len(self), word, inflected=False)
            self._in_title.append(False)
        return self._forms[word]

    def _find_terms(self, analyses: Analyses, languages: Sequence[str]) -> Found:
        indices, atoms = self._inflections.find(analyses.terms["term"], analyses.starts, languages)
        starts = analyses.terms["start"][indices].astype(np.int64)
        pages = np.searchsorted(analyses.starts, indices, "right") - 1
        return Found(pages << 32 | atoms, starts << 32 | starts + analyses.terms["length"][indices])

    def _find_addresses(self, pages: Sequence[Page]) -> Found:
        rows = []
        for i, page in enumerate(pages if self._addresses else ()):
            text = f"{composed(page.title)}\n{composed(page.text)}"
            rows += [(i << 32 | atom, start << 32 | end) for atom, start, end in self._addresses.find(text)]
            if page.links:
                links = unquote("\n".join(address for address, _ in page.content_links))
                rows += [(i << 32 | atom, NOWHERE << 32 | NOWHERE) for atom, _, _ in self._addresses.find(links)]
        return Found(*np.array(rows, np.int64).reshape(-1, 2).T)

    def _scan(
        self, pages: Sequence[Page], languages: Sequence[str], chosen: Longs, addresses: Found, everything: bool
    ) -> Found:
        scan = Scan.of([pages[i] for i in chosen.tolist()])
        origins = scan.edges[:-1:2]
        of_texts = [languages[i] for i in chosen.repeat(2).tolist()]
        self._look_for_stop_words(set(of_texts))
        words = gathered([])
        if everything or self._nears or self._phrases.has_inflected_words:
            rows, terms = token_terms(scan.tokens, of_texts)
            indices, atoms = self._inflections.find(terms, np.searchsorted(rows, scan.tokens.starts), of_texts)
            words = scan.hits_at(rows[indices], atoms)
        hits = gathered([words, self._phrases.find(scan, words)] if self._phrases else [words])
        if self._nears:
            placed = np.isin(addresses.keys >> 32, chosen) & (addresses.spans >> 32 != NOWHERE)
            keys, spans = addresses.keys[placed], addresses.spans[placed]
            shifts = origins[np.searchsorted(chosen, keys >> 32)]
            hits = gathered([hits, Hits(keys & LOW, (spans >> 32) + shifts, (spans & LOW) + shifts)])
        hits = hits.only(
            (scan.text_at(hits.starts) % 2 == 0) | (np.frombuffer(self._in_title, np.int8)[hits.found] == 0)
        )
        hits = gathered([hits, self._nears.find(scan, hits)] if self._nears else [hits])
        places = scan.text_at(hits.starts) // 2
        return Found(
            chosen[places] << 32 | hits.found, hits.starts - origins[places] << 32 | hits.ends - origins[places]
        )

    def _look_for_stop_words(self, languages: set[str]) -> None:
        """As phrases of one word. Where the word is no stop word, that finds nothing new."""
        for language in languages:
            stop_words = self._inflections.stop_words(language)
            if new := stop_words.keys() - self._stop_words:
                self._phrases.add([(atom, Words(stop_words[atom])) for atom in new])
                self._stop_words |= new

    def _in_titles(self, pages: Sequence[Page], found: Found) -> Found:
        """Drops what counts only in the title, and lies beyond it."""
        confined = np.frombuffer(self._in_title, np.bool_)[found.keys & LOW]
        if not confined.any():
            return found
        lengths = np.array([len(composed(page.title)) for page in pages])
        kept = ~confined | (found.spans & LOW <= lengths[found.keys >> 32])
        return Found(found.keys[kept], found.spans[kept])


def _joined(parts: Sequence[Found]) -> Found:
    return Found(*(np.concatenate([np.zeros(0, np.int64), *(part[i] for part in parts)]) for i in range(2)))


def _are_single_words(tokens: Tokens) -> list[bool]:
    rows, edges = tokens.rows[tokens.rows["kind"] == WORD], tokens.joined.starts
    spans = rows["start"].astype(np.int64) << 32 | rows["end"]
    return np.isin(edges[:-1] << 32 | edges[1:] - 1, spans).tolist()  # type: ignore[no-any-return]
