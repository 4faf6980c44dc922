"""One level of the hierarchy: some documents, divided into topics by their stars."""

from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import vstack

from starsieve.kernels.compiled import Flags, Longs
from starsieve.organiser import topics
from starsieve.organiser.collection import Collection, Vectors, widened
from starsieve.organiser.graph import VERTICES, StarGraph, sample, similarities
from starsieve.organiser.topics import OTHER

LEAST_TO_ZOOM = 6
MOST_WITH_NEWCOMERS = topics.MOST_TOPICS + 8


class Level:
    """`numbers[i]` is the topic of `rows[i]`. A topic keeps its number, and a number is never given again."""

    def __init__(self, collection: Collection, rows: Longs, numbers: Longs, sigma: float, count: int) -> None:
        self.collection = collection
        self.rows = rows
        self.numbers = numbers
        self.sigma = sigma
        self.count = count  # of the numbers given so far
        self.first_newcomer = collection.vectors.shape[0]  # the rows from here on came after it was organised
        self.below: dict[int, Level] = {}  # those zoomed into so far

    @classmethod
    def organise(cls, collection: Collection, rows: Longs, above: float = 0) -> Self:
        """By the off-line algorithm. The largest topic is number 1."""
        graph, sums = topics.best_cover(collection.vectors, sample(rows), above)
        found = topics.nearest(collection.vectors[rows], sums, graph.sigma)
        sizes = np.bincount(found, minlength=1)
        kept = [number for number in np.argsort(-sizes, kind="stable") if number != OTHER and sizes[number] > 1]
        numbers = np.full(len(sizes), OTHER)
        numbers[kept] = np.arange(1, len(kept) + 1)
        level = cls(collection, rows, numbers[found], graph.sigma, len(kept) + 1)
        level.graph = graph
        return level

    @cached_property
    def graph(self) -> StarGraph:
        rows = sample(self.rows)
        return StarGraph(rows, similarities(self.collection.vectors, rows), self.sigma)

    @cached_property
    def sums(self) -> Vectors:
        """Row n is the sum of the vectors of topic n."""
        return self._sums_of(self.rows, self.numbers)

    def members(self, number: int) -> Longs:
        members: Longs = self.rows[self.numbers == number]
        return members

    def can_zoom(self, number: int) -> bool:
        return LEAST_TO_ZOOM <= len(self.members(number)) < len(self.rows) and self.sigma < topics.MOST_SIGMA

    def zoom(self, number: int) -> "Level":
        if number not in self.below:
            # What resembles no topic is looser than the topics, so its own stars need no higher sigma.
            above = self.sigma * (1 if number == OTHER else topics.SIGMA_STEP)
            self.below[number] = Level.organise(self.collection, self.members(number), above)
        return self.below[number]

    def update(self, rows: Longs) -> None:
        """Hold these rows from now on, by on-line star updates here and in the levels below."""
        stays, new = np.isin(self.rows, rows), rows[~np.isin(rows, self.rows)]
        if not stays.all():
            self._remove(stays)
        if len(new):
            self._add(new)
        if len(new) or not stays.all():
            self.below = {number: level for number, level in self.below.items() if number in self.numbers}
            for number, level in self.below.items():
                level.update(self.members(number))

    def _remove(self, stays: Flags) -> None:
        if "graph" in vars(self):  # else it is yet to be made, from what stays
            self.graph.delete(self.rows[~stays])
        self.rows, self.numbers = self.rows[stays], self.numbers[stays]
        self.sums = self._sums_of(self.rows, self.numbers)

    def _add(self, rows: Longs) -> None:
        vectors = self.collection.vectors
        if self.graph.worn:
            del self.graph
        self.graph.insert(vectors, sample(rows))
        self.sums = widened(self.sums, vectors.shape[1])
        numbers = topics.nearest(vectors[rows], self.sums, self.sigma)
        self.sums = self.sums + self._sums_of(rows, numbers)
        self.rows, self.numbers = np.append(self.rows, rows), np.append(self.numbers, numbers)
        room = MOST_WITH_NEWCOMERS - np.count_nonzero(np.bincount(self.numbers)[1:])
        least = topics.least_star(min(len(self.rows), VERTICES))
        young = [star for star in self.graph.stars(around=rows) if np.median(star) >= self.first_newcomer]
        for star in topics.founders(vectors, young, self.sums, least)[:room]:
            self._found_topic(star, rows)
        del self.sums  # added up piece by piece, they would round otherwise than after a save

    def _found_topic(self, star: Longs, added: Longs) -> None:
        """A star on a new subject takes those of its members, the new and the unfiled, that lie closest to it."""
        vectors = self.collection.vectors
        places = np.flatnonzero(np.isin(self.rows, np.append(star, added)) | (self.numbers == OTHER))
        others = self.sums - self._sums_of(self.rows[places], self.numbers[places])
        sums = vstack([others, topics.sums_of(vectors, [star])], format="csr")
        won = places[topics.nearest(vectors[self.rows[places]], sums, self.sigma) == self.count]
        if len(won) > max(1, len(star) // 2):
            self.numbers[won] = self.count
            self.count += 1
            self.sums = self._sums_of(self.rows, self.numbers)

    def _sums_of(self, rows: Longs, numbers: Longs) -> Vectors:
        return topics.sums_of(self.collection.vectors, topics.groups_of(rows, numbers, self.count))
