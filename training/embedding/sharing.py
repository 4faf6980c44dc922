"""A key costs 6 bytes and a row 50, so inflections, translations and stems share rows."""

import numpy as np
from scipy.sparse import csr_array
from space import unit
from vocabulary import UNSPACED, written_in
from word_lists import stems

NEIGHBOURS = 4  # in alphabetical order, where a word's inflections are
COMMON = 1e-4  # such a word keeps a row to itself, as the row also says how common it is


def owners(
    words: list[str], frequencies: np.ndarray, vectors: np.ndarray, translations: np.ndarray, rows: int
) -> np.ndarray:
    """For each word, the word whose row it uses. The pairs that lose least are merged until `rows` are left."""
    order, directions = np.argsort(words), unit(vectors)
    pairs = [
        (np.arange(len(words)), translations),
        *((order[:-step], order[step:]) for step in range(1, NEIGHBOURS + 1)),
    ]
    first, second = (np.concatenate(side) for side in zip(*pairs, strict=True))
    cosines = np.concatenate([np.einsum("ij,ij->i", directions[one], directions[other]) for one, other in pairs])
    turned = (frequencies[first] > frequencies[second]) & (np.arange(len(first)) >= len(words))
    guests, hosts = np.where(turned, second, first), np.where(turned, first, second)
    losses = (1 - cosines) * (frequencies[guests] * np.linalg.norm(vectors, axis=1)[guests] ** 2) ** 0.35
    usable = np.flatnonzero((guests != hosts) & (np.maximum(frequencies[guests], frequencies[hosts] / 3) < COMMON))
    usable = usable[np.argsort(losses[usable], kind="stable")]
    owner, hosting, left = list(range(len(words))), set(), len(words)
    for guest, host in zip(guests[usable].tolist(), hosts[usable].tolist(), strict=True):
        if left > rows and owner[guest] == guest and owner[host] == host and guest not in hosting:
            owner[guest], left = host, left - 1
            hosting.add(host)
    return np.array(owner)


def blend(vectors: np.ndarray, kept: np.ndarray, rows: np.ndarray, english: int) -> tuple[np.ndarray, np.ndarray]:
    """The vector of each row, and the multiple of it that comes closest to each word's. English rows don't move."""
    shared = csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows))))) @ vectors
    shared[kept < english] = vectors[kept[kept < english]]
    lengths = np.linalg.norm(vectors[kept], axis=1)
    shared = unit(shared) * lengths[:, None]
    return shared, np.einsum("ij,ij->i", vectors, shared[rows]) / lengths[rows] ** 2


def with_stems(numbers: dict[str, int], inflected: list[str]) -> dict[str, int]:
    """A stem leads to the first of the `inflected` words that has it, and so finds that word's other forms."""
    found = dict(numbers)
    for word in inflected:
        if not written_in(word, UNSPACED):
            for stem in stems(word, 5):
                found.setdefault(stem, numbers[word])
    return found
