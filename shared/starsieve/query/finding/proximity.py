"""NEAR: pairs each place of one side with the next place of the other, for all such atoms at once."""

from array import array
from collections.abc import Iterable

import numpy as np

from starsieve.kernels.compiled import Longs
from starsieve.query.finding.scan import Hits, Scan
from starsieve.query.multimap import LOW, Multimap, distinct, within


class NearFinder:
    def __init__(self) -> None:
        self._sides = Multimap()  # from an atom to `2 * n` if it stands on the left of NEAR number n, plus 1 if right
        self._nears = array("q")  # the atom and the distance of each

    def __bool__(self) -> bool:
        return bool(self._nears)

    def add(self, atom: int, left: Iterable[int], right: Iterable[int], distance: int) -> None:
        self._sides.add(left, len(self._nears))
        self._sides.add(right, len(self._nears) + 1)
        self._nears.extend((atom, distance))

    def find(self, scan: Scan, hits: Hits) -> Hits:
        sides, hits = self._with_both_sides(scan, hits)
        order = np.argsort(sides << 32 | hits.starts)
        sides, hits = sides[order], hits.only(order)
        places = np.append(sides << 32 | hits.starts, -1)
        following = places[np.searchsorted(places[:-1], (sides ^ 1) << 32 | hits.ends)]
        paired = following >> 32 == sides ^ 1
        sides, hits, following = sides[paired], hits.only(paired), following[paired] & LOW
        atoms, distances = np.frombuffer(self._nears, np.int64).reshape(-1, 2)[sides >> 1].T
        between = scan.half_words_before(following) - scan.half_words_before(hits.ends)
        close = (between <= 2 * distances) & (scan.text_at(following) == scan.text_at(hits.starts))
        return hits._replace(found=atoms).only(close)

    def _with_both_sides(self, scan: Scan, hits: Hits) -> tuple[Longs, Hits]:
        """Each hit once for each side that it stands on, if its text has the other side too."""
        keys = scan.text_at(hits.starts) << 32 | hits.found
        order = np.argsort(keys)
        keys = keys[order]
        present = keys[np.diff(keys, prepend=-1) != 0]
        indices, sides = self._sides.find(present & LOW)
        in_texts = present[indices] >> 32 << 32 | sides
        each = distinct(in_texts)
        complete = np.append(each[1:][each[1:] ^ each[:-1] == 1], -1)  # a right side that follows its left
        kept = complete[np.searchsorted(complete[:-1], in_texts | 1)] == in_texts | 1
        which, places = within(keys, present[indices[kept]])
        return sides[kept][which], hits.only(order[places])
