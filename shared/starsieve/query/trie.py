"""A trie of runs of words, with what stands between them. A node is the hash of the path that leads to it."""

import numpy as np

from starsieve.kernels.compiled import Flags, Longs
from starsieve.kernels.hashing import MISSING, HashTable
from starsieve.query.multimap import combined
from starsieve.query.scan import ANY_JOINT, Hits, Scan, gathered

LEAF, INNER = 0, 1


class Trie:
    """A word is known by a key that is not zero. All paths, and all runs in a text, take each step together."""

    def __init__(self) -> None:
        self._nodes = HashTable()
        self._keys = HashTable()

    def add(self, keys: Longs, joints: Longs, firsts: Longs, lengths: Longs) -> Longs:
        """Adds the paths `keys[first : first + length]`, and gives the node at which each ends."""
        nodes = np.zeros_like(firsts)
        self._keys.put(keys, np.zeros_like(keys))
        for depth in range(lengths.max(initial=0)):
            going = np.flatnonzero(lengths > depth)
            at = firsts[going] + depth
            nodes[going] = reached = _step(nodes[going], joints[at] if depth else np.full_like(at, ANY_JOINT), keys[at])
            self._nodes.put(reached, np.maximum(self._nodes.get(reached), LEAF))
            inner = reached[lengths[going] > depth + 1]
            self._nodes.put(inner, np.full_like(inner, INNER))
        return nodes

    def knows(self, keys: Longs) -> Flags:
        return self._keys.get(keys) != MISSING  # type: ignore[no-any-return]

    def walk(self, scan: Scan, words: Hits) -> Hits:
        """Every node that a run of these words leads to, within one text."""
        words = words.only(np.argsort(words.starts, kind="stable"))
        runs = words._replace(
            found=_step(np.zeros_like(words.found), np.full_like(words.found, ANY_JOINT), words.found)
        )
        reached: list[Hits] = []
        while len(runs.found):
            kinds = self._nodes.get(runs.found)
            reached.append(runs.only(kinds != MISSING))
            runs = runs.only(kinds == INNER)
            if len(reached) > 1:  # overlapping words can lead to one node in many ways
                runs = runs.only(np.unique(combined(runs.found, runs.starts << 32 | runs.ends), return_index=True)[1])
            runs = _extended(scan, runs, words)
        return gathered(reached)


def _extended(scan: Scan, runs: Hits, words: Hits) -> Hits:
    """Each run with each word that comes next: once whatever joins them, and once with what does."""
    following = scan.word_starts[np.searchsorted(scan.word_starts, runs.ends)]
    first = np.searchsorted(words.starts, following)
    counts = np.searchsorted(words.starts, following, "right") - first
    counts[scan.text_at(following) != scan.text_at(runs.starts)] = 0
    runs = runs.only(np.repeat(np.arange(len(counts)), counts))
    nexts = words.only(np.repeat(first - counts.cumsum() + counts, counts) + np.arange(len(runs.found)))
    joints = np.full_like(runs.found, ANY_JOINT), scan.joints(runs.ends, nexts.starts)
    return gathered([Hits(_step(runs.found, each, nexts.found), runs.starts, nexts.ends) for each in joints])


def _step(nodes: Longs, joints: Longs, keys: Longs) -> Longs:
    return combined(combined(nodes, joints), keys) >> 1 & 2**62 - 1 | 2**62
