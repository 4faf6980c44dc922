"""A trie of runs of words, with what stands between them. A node is the hash of the path that leads to it."""

import numpy as np

from starsieve.kernels.compiled import Flags, Longs
from starsieve.kernels.hashing import MISSING, HashTable
from starsieve.query.finding.scan import ANY_JOINT, Hits, Scan, gathered
from starsieve.query.multimap import SPARE, combined, within

# What can happen at a node: a path ends, or goes on after any joint, or after a certain one.
ENDS, GOES_ON, GOES_ON_JOINED = 1, 2, 4


class Trie:
    """A word is known by a key that is not zero. All paths, and all runs in a text, take each step together."""

    def __init__(self) -> None:
        self._nodes = HashTable()
        self._keys = HashTable()

    def add(self, keys: Longs, joints: Longs, firsts: Longs, lengths: Longs) -> Longs:
        """Adds the paths `keys[first : first + length]`, and gives the node at which each ends."""
        self._keys.reserve(SPARE)
        self._keys.put(keys, np.zeros_like(keys))
        nodes = _step(0, ANY_JOINT, keys[firsts])
        for depth in range(1, lengths.max(initial=0)):
            going = np.flatnonzero(lengths > depth)
            at = firsts[going] + depth
            self._mark(nodes[going[joints[at] == ANY_JOINT]], GOES_ON)
            self._mark(nodes[going[joints[at] != ANY_JOINT]], GOES_ON_JOINED)
            nodes[going] = _step(nodes[going], joints[at], keys[at])
        self._mark(nodes, ENDS)
        return nodes

    def knows(self, keys: Longs) -> Flags:
        known: Flags = self._keys.get(keys) != MISSING
        return known

    def walk(self, scan: Scan, words: Hits) -> Hits:
        """Every path's end that a run of these words leads to, within one text."""
        words = words.only(np.argsort(words.starts, kind="stable"))
        runs, ended = words._replace(found=_step(0, ANY_JOINT, words.found)), []
        while len(runs.found):
            marks = self._marks(runs.found)
            ended.append(runs.only(marks & ENDS > 0))
            runs = _extended(scan, runs.only(marks > ENDS), marks[marks > ENDS], words)
        return gathered(ended)

    def _marks(self, nodes: Longs) -> Longs:
        return np.maximum(self._nodes.get(nodes), 0)

    def _mark(self, nodes: Longs, mark: int) -> None:
        self._nodes.put(nodes, self._marks(nodes) | mark)


def _extended(scan: Scan, runs: Hits, marks: Longs, words: Hits) -> Hits:
    """Each run with each word that comes next."""
    following = scan.word_starts[np.searchsorted(scan.word_starts, runs.ends)]
    following[scan.text_at(following) != scan.text_at(runs.starts)] = -1
    chosen, places = within(words.starts, following)
    runs, nexts = runs.only(chosen), words.only(places)
    longer = [
        Hits(_step(runs.found, ANY_JOINT, nexts.found), runs.starts, nexts.ends).only(marks[chosen] & GOES_ON > 0)
    ]
    if (joined := marks[chosen] & GOES_ON_JOINED > 0).any():
        runs, nexts = runs.only(joined), nexts.only(joined)
        longer.append(
            Hits(_step(runs.found, scan.joints(runs.ends, nexts.starts), nexts.found), runs.starts, nexts.ends)
        )
    runs = gathered(longer)
    if not np.diff(chosen).all():  # overlapping words can lead to one node in ever more ways
        runs = runs.only(np.sort(np.unique(combined(runs.found, runs.starts << 32 | runs.ends), return_index=True)[1]))
    return runs


def _step(nodes: Longs | int, joints: Longs | int, keys: Longs) -> Longs:
    return combined(combined(keys, nodes), joints) & 2**62 - 1 | 2**62
