"""Finds names and phrases, by walking a trie of their words and of the joints between these."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, product

import numpy as np

from starsieve.kernels.compiled import Longs
from starsieve.kernels.hashing import MISSING, HashTable
from starsieve.query.multimap import Multimap, combined
from starsieve.query.names import ANYWHERE, Surroundings, spellings
from starsieve.query.scan import ANY_JOINT, Hits, Scan, gathered
from starsieve.query.tree import Words
from starsieve.query.wildcards import WildcardFinder
from starsieve.text.tokens import CHARACTER, FRAGMENT, SPELLING, WORD, composed, tokenise

# A step of the trie has a key: a token's hash, the number of a word in any inflection, or this plus a wildcard's.
WILDCARD = 2**32
WILDCARDS_AS_LETTERS = str.maketrans("*?", "xx")
MOST_SPELLINGS = 16  # of a phrase in which several words have two


class PhraseFinder:
    """`inflected_word` numbers a word whose places, in any inflection, will be handed to `find`."""

    def __init__(self, inflected_word: Callable[[str], int]) -> None:
        self._inflected_word = inflected_word
        self._wildcards = WildcardFinder()
        self._nodes: dict[tuple[int, int, int], int] = {}  # by parent, joint and key; the root is 0
        self._steps = HashTable()  # the same, for arrays
        self._keys = HashTable()  # those that any step has
        self._endings = Multimap()  # from a node to the spellings that end there
        self._atoms: list[int] = []  # for each spelling
        self._surroundings: list[Surroundings] = []
        self._arrays: tuple[Longs, Longs] | None = None

    def __bool__(self) -> bool:
        return bool(self._atoms)

    def add(self, atoms: Sequence[tuple[int, Words]]) -> set[str]:
        """For each spelling, a word that every page with it has. It is empty where there is none."""
        written = [
            (number, atom.inflected, text, around)
            for number, atom in atoms
            for text, around in spellings(composed(atom.text), atom.exact).items()
        ]
        scan = Scan(tokenise([text.translate(WILDCARDS_AS_LETTERS) for _, _, text, _ in written]))
        source = "\n".join(text for _, _, text, _ in written)
        rows, words = scan.tokens.rows, scan.tokens.rows[scan.word_rows]
        others = {
            (start, end): key for key, start, end in rows[rows["kind"] == SPELLING][["hash", "start", "end"]].tolist()
        }
        joints = scan.joints(np.roll(words["end"], 1).astype(np.int64), scan.word_starts[:-1]).tolist()
        columns = [*zip(*(words[name].tolist() for name in ("hash", "start", "end", "kind")), joints, strict=True)]
        bounds = np.searchsorted(scan.word_starts, scan.edges).tolist()
        known, clues = len(self._nodes), set()
        for i, (number, inflected, _, around) in enumerate(written):
            steps, clue, before = [], "", 0
            for key, start, end, kind, joint in columns[bounds[i] : bounds[i + 1]]:
                word, keys = source[start:end], [key]
                if "*" in word or "?" in word:
                    keys = [WILDCARD + self._wildcards.add(word)]
                elif inflected and kind == WORD and len(word) > 2 and end == columns[bounds[i + 1] - 1][2]:
                    keys.append(self._inflected_word(word))
                elif (start, end) in others:
                    keys.append(others[start, end])
                if keys[0] == key and kind in (WORD, CHARACTER) and len(word) > len(clue):
                    clue = word
                joint = joint if steps and not re.search(r"\s", source[before:start]) else ANY_JOINT
                steps.append([(joint, key) for key in keys])
                before = end
            for path in islice(product(*steps), MOST_SPELLINGS if steps else 0):
                self._add_path(path, number, around)
            clues.add(clue)
        if new := [*islice(reversed(self._nodes.items()), len(self._nodes) - known)]:
            parents, new_joints, new_keys, children = np.array([(*step, node) for step, node in new]).T.copy()
            self._steps.put(_step(parents, new_joints, new_keys), children)
            self._keys.put(new_keys, np.zeros_like(new_keys))
        self._arrays = None
        return clues

    def find(self, scan: Scan, inflected: Hits) -> Hits:
        hashes = np.ascontiguousarray(scan.tokens.rows["hash"])
        rows = np.flatnonzero(self._keys.get(hashes) != MISSING)
        kinds = scan.tokens.rows["kind"][rows]
        rows = rows[(kinds <= FRAGMENT) | (kinds == SPELLING)]
        parts = [scan.hits_at(rows, hashes[rows]), inflected.only(self._keys.get(inflected.found) != MISSING)]
        if self._wildcards:
            numbers, starts, ends = self._wildcards.find(scan)
            parts.append(Hits(WILDCARD + numbers, starts, ends))
        words = gathered(parts)
        reached = self._walk(scan, words.only(np.argsort(words.starts, kind="stable")))
        indices, ended = self._endings.find(reached.found)
        return self._fitting(scan, Hits(ended, reached.starts[indices], reached.ends[indices]))

    def _add_path(self, path: Sequence[tuple[int, int]], atom: int, around: Surroundings) -> None:
        node = 0
        for joint, key in path:
            node = self._nodes.setdefault((node, joint, key), len(self._nodes) + 1)
        self._endings.add((node,), len(self._atoms))
        self._atoms.append(atom)
        self._surroundings.append(around)

    def _walk(self, scan: Scan, words: Hits) -> Hits:
        """Every node that a run of words leads to. All runs take their next step together."""
        zeros = np.zeros_like(words.found)
        runs = words._replace(found=self._steps.get(_step(zeros, zeros, words.found)))
        reached = []
        while len((runs := runs.only(runs.found != MISSING)).found):
            if len(reached) > 1:  # overlapping words can lead to one node in many ways
                runs = runs.only(np.unique(combined(runs.found, runs.starts << 32 | runs.ends), return_index=True)[1])
            reached.append(runs)
            following = scan.word_starts[np.searchsorted(scan.word_starts, runs.ends)]
            first = np.searchsorted(words.starts, following)
            counts = np.searchsorted(words.starts, following, "right") - first
            counts[scan.text_at(following) != scan.text_at(runs.starts)] = 0
            runs = runs.only(np.repeat(np.arange(len(counts)), counts))
            nexts = words.only(np.repeat(first - counts.cumsum() + counts, counts) + np.arange(len(runs.found)))
            runs = gathered(
                [
                    Hits(self._steps.get(_step(runs.found, joints, nexts.found)), runs.starts, nexts.ends)
                    for joints in (np.full_like(runs.found, ANY_JOINT), scan.joints(runs.ends, nexts.starts))
                ]
            )
        return gathered(reached)

    def _fitting(self, scan: Scan, ended: Hits) -> Hits:
        """From spellings to atoms, where the surroundings allow."""
        if self._arrays is None:
            self._arrays = np.array(self._atoms), np.array([around is ANYWHERE for around in self._surroundings])
        atoms, fit = (column[ended.found] for column in self._arrays)
        doubtful = zip(*(column.tolist() for column in ended.only(~fit)), strict=True)
        fit[~fit] = [self._surroundings[spelling].fit(scan.text, start, end) for spelling, start, end in doubtful]
        return ended._replace(found=atoms).only(fit)


def _step(nodes: Longs, joints: Longs, keys: Longs) -> Longs:
    return combined(combined(nodes, joints), keys) | 1 << 62
