"""The theta prefilter: an inverted index from terms to profiles, and for each a direction among embeddings."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.arrays import grown
from starsieve.kernels.compiled import (
    Floats,
    Hashes,
    Longs,
    Record,
    Records,
    count_bits,
    fetch_rows,
    kernel,
    lowest_bit,
)
from starsieve.kernels.hashing import HashTable, look_up, row_of
from starsieve.matching.layout import QUERY_CLOSENESS
from starsieve.stream.vectors import MAX_TERMS, Vectors, closeness, entries_of
from starsieve.text.records import DIMENSIONS

POSTING = np.dtype([("row", "u2"), ("weight", "u2")])
WEIGHT_UNIT = np.float32(1 / 60_000)  # of a posting, which is rounded up
POSTINGS = np.dtype([("start", "i8"), ("size", "i4"), ("room", "i4")])
HIT = np.dtype([("span", "i4"), ("weight", "f4")])
SECTION = 8192  # profiles in one part of the index, whose sums then stay in the fastest cache
BLOCK = 64  # profiles whose sums are checked at once
SIGN_WORDS = DIMENSIONS // 64
# Two embeddings differ in about as large a share of their signs as their angle is of 180 degrees. With this margin of
# three standard deviations, the count bounds their closeness in all but one case in a thousand.
SIGN_MARGIN = 1.4 * DIMENSIONS**0.5
ORTHOGONAL, PER_SIGN = np.float32(DIMENSIONS / 2 + SIGN_MARGIN), np.float32(np.pi / DIMENSIONS)
ROUNDING = 1e-4  # sums depend on their order, so the index errs towards proposing


class Index:
    """Proposes the pairs of page and profile whose similarity reaches the profile's theta."""

    def __init__(self) -> None:
        self._sections: defaultdict[int, _Section] = defaultdict(_Section)
        self._pairs = np.empty(8 * SECTION, np.int64)  # bounds a run's memory when profiles match everything

    def put(self, row: int, query: Records, beliefs: Record, theta: float) -> None:
        self._sections[row // SECTION].put(row % SECTION, query, beliefs, theta)

    def remove(self, row: int) -> None:
        self._sections[row // SECTION].remove(row % SECTION)

    def repack(self) -> None:
        for section in self._sections.values():
            section.repack()

    def propose(self, vectors: Vectors, first: int) -> tuple[Longs, int]:
        """Sorted pairs, as `page << 32 | row`, from page `first` up to the page that is returned."""
        found, end = [np.zeros(0, np.int64)], len(vectors.documents)
        signs = _signs_of(vectors.documents["embedding"])
        for number, section in self._sections.items():
            count, end = section.propose(vectors, signs, first, end, self._pairs)
            found.append(self._pairs[:count] + number * SECTION)
        pairs = np.sort(np.concatenate(found))
        return pairs[: np.searchsorted(pairs, end << 32)], end


class _Section:
    def __init__(self) -> None:
        self._lists = HashTable()  # term -> its row in `_spans`
        self._spans = np.zeros(64, POSTINGS)
        self._postings = np.zeros(0, POSTING)
        self._used = 0
        self._queries: dict[int, Records] = {}
        self._shortfalls = np.full(SECTION, -np.inf, np.float32)  # where each profile's sum starts: at minus theta
        self._directions, self._shares = np.zeros((BLOCK, DIMENSIONS), np.int8), np.zeros(SECTION, np.float32)
        self._signs = np.zeros((SIGN_WORDS, SECTION), np.uint64)
        self._width = 0

    def put(self, row: int, query: Records, beliefs: Record, theta: float) -> None:
        self.remove(row)
        self._width = max(self._width, (row // BLOCK + 1) * BLOCK)
        self._shortfalls[row] = ROUNDING - theta
        self._directions = grown(self._directions, self._width)
        self._directions[row], self._shares[row] = beliefs["directions"][QUERY_CLOSENESS], beliefs["embedding_share"]
        self._signs[:, row] = _signs_of(self._directions[row])
        query = self._queries[row] = query.copy()
        query["weight"] *= 1 - beliefs["embedding_share"]
        done = 0
        while done < len(query):
            self._lists.reserve(len(query))
            self._spans = grown(self._spans, self._lists.size + len(query))
            arrays = (self._lists.rows, self._spans, self._postings)
            done, self._lists.size, self._used = _add(*arrays, self._lists.size, self._used, row, query, done)
            if done < len(query):
                self.repack()

    def remove(self, row: int) -> None:
        if row in self._queries:
            _remove(self._lists.rows, self._spans, self._postings, row, self._queries.pop(row))
            self._shortfalls[row], self._shares[row] = -np.inf, 0

    def propose(self, vectors: Vectors, signs: Hashes, first: int, end: int, pairs: Longs) -> tuple[int, int]:
        """Gives the number of pairs, and the page before which `pairs` ran out of room, or else `end`."""
        shortfalls = self._shortfalls[: self._width]
        lists = (self._lists.rows, self._spans, self._postings, shortfalls, shortfalls.copy())
        pages = (vectors.documents[:end], vectors.entries, signs, first)
        return _propose(
            *lists, self._directions, self._signs, self._shares, *pages, pairs, np.empty(MAX_TERMS + 1, HIT)
        )

    def repack(self) -> None:
        """Close the gaps that grown lists have left, and forget terms that no profile uses."""
        terms, rows = self._lists.items()
        used = self._spans["size"][rows] > 0
        spans = self._spans[rows[used]]
        self._lists = HashTable()
        self._lists.put(terms[used], np.arange(len(spans)))
        packed = np.zeros(4 * int(spans["size"].sum()) + 4096, POSTING)
        self._used = _pack(spans, self._postings, packed)
        self._spans, self._postings = spans, packed


def _signs_of(embeddings: NDArray[np.int8]) -> Hashes:
    return np.packbits(embeddings > 0, axis=-1).view(np.uint64)


@kernel
def _pack(spans: Records, postings: Records, packed: Records) -> int:
    used = 0
    for number in range(len(spans)):
        span = spans[number]
        for i in range(span["size"]):
            packed[used + i] = postings[span["start"] + i]
        span["start"], span["room"] = used, span["size"] + span["size"] // 2
        used += span["room"]
    return used


@kernel
def _add(
    lists: Longs, spans: Records, postings: Records, terms: int, used: int, row: int, query: Records, first: int
) -> tuple[int, int, int]:
    """Stops at the term for which there is no room."""
    for number in range(first, len(query)):
        at = row_of(lists, query[number]["term"])
        if lists[at, 0] == 0:
            lists[at, 0], lists[at, 1] = query[number]["term"], terms
            terms += 1
        span = spans[lists[at, 1]]
        if span["size"] == span["room"]:
            room = 2 * span["size"] + 2
            if used + room > len(postings):
                return number, terms, used
            for i in range(span["size"]):
                postings[used + i] = postings[span["start"] + i]
            span["start"], span["room"] = used, room
            used += room
        posting = postings[span["start"] + span["size"]]
        posting["row"], posting["weight"] = row, np.ceil(query[number]["weight"] / WEIGHT_UNIT)
        span["size"] += 1
    return len(query), terms, used


@kernel
def _remove(lists: Longs, spans: Records, postings: Records, row: int, query: Records) -> None:
    for number in range(len(query)):
        span = spans[look_up(lists, query[number]["term"])]
        span["size"] -= 1
        at = last = span["start"] + span["size"]
        while postings[at]["row"] != row:  # from the end, where profiles that change often gather
            at -= 1
        postings[at] = postings[last]


@kernel
def _propose(
    lists: Longs,
    spans: Records,
    postings: Records,
    shortfalls: Floats,
    sums: Floats,
    directions: NDArray[np.int8],
    signs: Hashes,
    shares: Floats,
    documents: Records,
    entries: Records,
    page_signs: Hashes,
    first: int,
    pairs: Longs,
    hits: Records,
) -> tuple[int, int]:
    count = 0
    for page in range(first, len(documents)):
        if count + len(sums) > len(pairs):
            return count, page
        # In stages, each fetching what the next needs: the lists are short, and lie all over memory.
        known, rows, embedding = 0, entries_of(documents[page], entries), documents[page]["embedding"]
        for i in range(len(rows)):
            fetch_rows(lists, rows[min(i + 16, len(rows) - 1)]["term"] & (len(lists) - 1), 1)
            at = row_of(lists, rows[i]["term"])
            hits[known]["span"], hits[known]["weight"] = lists[at, 1], rows[i]["weight"] * WEIGHT_UNIT
            fetch_rows(spans, lists[at, 1], 1)
            known += lists[at, 0] != 0
        for i in range(known):
            fetch_rows(postings, spans[hits[i]["span"]]["start"], 32)
        for i in range(known):
            weight, span = hits[i]["weight"], spans[hits[i]["span"]]
            found = postings[span["start"] : span["start"] + span["size"]]
            for j in range(len(found)):
                sums[found[j]["row"]] += weight * np.float32(found[j]["weight"])
        end = count
        for start in range(0, len(sums), BLOCK):
            block, weights = sums[start : start + BLOCK], shares[start:]
            within_reach = np.uint64(0)
            for j in range(BLOCK):
                differing = 0
                for word in range(SIGN_WORDS):
                    differing += count_bits(signs[word, np.uint64(start + j)] ^ page_signs[page, word])
                bound = max(ORTHOGONAL - np.float32(np.int32(differing)), np.float32(0)) * PER_SIGN
                within_reach |= np.uint64(block[j] + weights[j] * bound >= 0) << np.uint64(j)
            while within_reach:
                pairs[end] = start + lowest_bit(within_reach)
                within_reach &= within_reach - np.uint64(1)
                end += 1
        for i in range(count, end):
            row = pairs[i]
            fetch_rows(directions, pairs[min(i + 6, end - 1)], 1)
            pairs[count] = page << 32 | row
            count += sums[row] + shares[row] * closeness(embedding, directions[row]) >= 0
        for row in range(len(sums)):
            sums[row] = shortfalls[row]
    return count, len(documents)
