"""Finds names and phrases."""

import re
from array import array
from collections.abc import Callable, Sequence

import numpy as np

from starsieve.kernels.compiled import Longs
from starsieve.query.finding.names import ANYWHERE, Surroundings, spellings
from starsieve.query.finding.scan import ANY_JOINT, Hits, Scan, gathered
from starsieve.query.finding.trie import Trie
from starsieve.query.finding.wildcards import WildcardFinder
from starsieve.query.letters import LETTER
from starsieve.query.multimap import Multimap
from starsieve.query.tree import Words
from starsieve.text.characters import composed
from starsieve.text.tokens import FRAGMENT, SPELLED_OUT, SPELLING, tokenise

# A word's key in the trie is its token's hash, its number as a word in any inflection, or this plus a wildcard's.
WILDCARD = 2**32
WILDCARDS_AS_LETTERS = str.maketrans("*?", "xx")
HYPHENATED = re.compile(rf"(?:{LETTER}++[-‐‑])*+({LETTER}{{3,}})")  # its last word is inflected: cyber-attacks


class PhraseFinder:
    """`inflected_word` numbers a word whose places, in any inflection, will be handed to `find`."""

    def __init__(self, inflected_word: Callable[[str], int]) -> None:
        self._inflected_word = inflected_word
        self._wildcards = WildcardFinder()
        self._trie = Trie()
        self.has_inflected_words = False
        self._endings = Multimap()  # from a node to the spellings that end there
        self._surroundings: list[Surroundings] = []  # of each spelling
        self._atoms = array("i")
        self._is_particular = array("b")  # about its surroundings

    def __bool__(self) -> bool:
        return bool(self._atoms)

    def add(self, atoms: Sequence[tuple[int, Words]]) -> list[tuple[int, int | str]]:
        """For each spelling its atom, and what every page with it has: an inflected word, a form, or "" for nothing."""
        texts: list[str] = []
        known, inflected = len(self._atoms), {}
        for number, atom in atoms:
            for text, around in spellings(composed(atom.text), atom.exact).items():
                if atom.inflected and (found := HYPHENATED.fullmatch(text)):
                    inflected[len(texts)] = self._inflected_word(found[1])
                texts.append(text)
                self._atoms.append(number)
                self._surroundings.append(around)
                self._is_particular.append(around is not ANYWHERE)
        self.has_inflected_words |= bool(inflected)
        written = "\n".join(texts)
        scan = Scan(tokenise([text.translate(WILDCARDS_AS_LETTERS) for text in texts]))
        starts, ends = scan.word_starts[:-1], scan.tokens.rows["end"][scan.word_rows].astype(np.int64)
        bounds = np.searchsorted(starts, scan.edges)
        firsts, lengths = bounds[:-1], np.diff(bounds)

        spaced = np.isin(np.arange(len(starts)), np.searchsorted(starts, _places(r"\s", written)))
        joints = np.where(spaced, ANY_JOINT, scan.joints(np.roll(ends, 1), starts))
        wild = np.unique(np.searchsorted(starts, _places("[*?]", written), "right") - 1)
        both = np.stack([scan.tokens.rows["hash"][scan.word_rows], scan.second_hashes()])
        for i in wild.tolist():
            pattern = written[starts[i] : ends[i]].lower()
            both[:, i] = [WILDCARD + self._wildcards.add(each) for each in (pattern, pattern.translate(SPELLED_OUT))]
        both[:, bounds[1:][[*inflected]] - 1] = [*inflected.values()]
        respelled = np.unique(scan.text_at(starts[both[0] != both[1]]))
        for keys, chosen in zip(both, (np.flatnonzero(lengths), respelled), strict=True):
            self._endings.add_each(self._trie.add(keys, joints, firsts[chosen], lengths[chosen]), known + chosen)

        sizes = (ends - starts) * (scan.tokens.rows["kind"][scan.word_rows] != FRAGMENT)
        sizes[wild] = 0
        longest = np.lexsort((-sizes, scan.text_at(starts)))[firsts[lengths > 0]]
        forms = zip(np.flatnonzero(lengths).tolist(), starts[longest].tolist(), sizes[longest].tolist(), strict=True)
        return [(self._atoms[known + i], inflected.get(i) or written[at : at + size]) for i, at, size in forms]

    def find(self, scan: Scan, inflected: Hits) -> Hits:
        hashes = np.ascontiguousarray(scan.tokens.rows["hash"])
        rows = np.flatnonzero(self._trie.knows(hashes))
        kinds = scan.tokens.rows["kind"][rows]
        rows = rows[(kinds <= FRAGMENT) | (kinds == SPELLING)]
        words = [scan.hits_at(rows, hashes[rows]), inflected.only(self._trie.knows(inflected.found))]
        if self._wildcards:
            numbers, starts, ends = self._wildcards.find(scan)
            words.append(Hits(WILDCARD + numbers, starts, ends))
        reached = self._trie.walk(scan, gathered(words))
        indices, ended = self._endings.find(reached.found)
        return self._fitting(scan, Hits(ended, reached.starts[indices], reached.ends[indices]))

    def _fitting(self, scan: Scan, ended: Hits) -> Hits:
        """From spellings to atoms, where the surroundings allow."""
        fit = ~np.frombuffer(self._is_particular, np.bool_)[ended.found]
        doubtful = zip(*(column.tolist() for column in ended.only(~fit)), strict=True)
        fit[~fit] = [self._surroundings[spelling].fit(scan.text, start, end) for spelling, start, end in doubtful]
        return ended._replace(found=np.frombuffer(self._atoms, np.int32)[ended.found].astype(np.int64)).only(fit)


def _places(pattern: str, text: str) -> Longs:
    return np.array([found.start() for found in re.finditer(pattern, text)], np.int64)
