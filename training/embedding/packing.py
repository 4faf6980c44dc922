"""From vectors to the file that ships."""

import hashlib
from functools import reduce
from pathlib import Path

import numpy as np

from starsieve.kernels.hashing import GOLDEN
from starsieve.text.embedding import UNKNOWN_FREQUENCY
from starsieve.text.embedding_table import (
    BUCKET_BITS,
    CHECK_MASK,
    DIMENSIONS,
    ENTRY_BYTES,
    FORMAT,
    GROUP,
    LENGTH,
    ROW_BITS,
    SCALE_BITS,
    SCALES,
)

SAMPLE = 30_000
ROUNDS = 12


def key_of(word: str) -> int:
    """The hash that `embedding._segment` computes."""

    def mix(state: int, value: int) -> int:
        product = (state ^ value) * int(GOLDEN) % 2**64
        return product ^ product >> 29

    return reduce(mix, [*map(ord, word), 0x5851F42D, 0x14057B7E], 1)


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    halves = (centres**2).sum(axis=1) / 2
    return np.concatenate(
        [(part @ centres.T - halves).argmax(axis=1) for part in np.array_split(points, 1 + len(points) // 1000)]
    )


def quantise(points: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """k-means with 256 centres, of which the first stays at the origin for the table's row of zeros."""
    sample = random.choice(points, SAMPLE, replace=False)
    centres = sample[:256].copy()
    for _ in range(ROUNDS):
        centres[0] = 0
        codes = nearest(sample, centres)
        sizes = np.maximum(np.bincount(codes, minlength=256), 1)
        centres = np.stack([np.bincount(codes, column, 256) / sizes for column in sample.T], axis=1, dtype=np.float32)
    centres[0] = 0
    return nearest(points, centres).astype(np.uint8), centres


def write(
    path: Path, words: list[str], rows: np.ndarray, scales: np.ndarray, frequencies: np.ndarray, vectors: np.ndarray
) -> None:
    """Each word has a row and a scale, and each row a frequency and a vector, whose length becomes its weight."""
    keys = np.array([key_of(word) for word in words], np.uint64)
    buckets = (keys % 2**BUCKET_BITS).astype(np.int64)
    steps = np.searchsorted(np.sqrt(SCALES[:-1] * SCALES[1:]), scales).astype(np.uint64)
    entries = ((keys >> BUCKET_BITS & CHECK_MASK) << SCALE_BITS | steps) << ROW_BITS | rows.astype(np.uint64) + 1
    entries = entries[np.argsort(buckets, kind="stable")]
    random = np.random.default_rng(0)
    rotation = np.linalg.qr(random.normal(size=(DIMENSIONS, DIMENSIONS)))[0].astype(np.float32)  # evens out the groups
    weights = np.linalg.norm(vectors, axis=1)
    directions = vectors @ rotation / np.maximum(weights, 1e-9)[:, None]
    codes, codebook = zip(
        *(quantise(group.copy(), random) for group in np.hsplit(directions, DIMENSIONS // GROUP)), strict=True
    )
    kept_length = np.sqrt(
        sum((centres**2).sum(axis=1)[code] for code, centres in zip(codes, codebook, strict=True)).mean()
    )
    arrays = {
        "bucket_sizes": np.bincount(buckets, minlength=2**BUCKET_BITS).astype(np.uint8),
        "entries": entries.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :ENTRY_BYTES],
        "codes": np.pad(np.stack(codes, axis=1), ((1, 0), (0, 0))),
        "codebook": np.clip(np.rint(np.stack(codebook) * LENGTH / kept_length), -127, 127).astype(np.int8),
    }
    costs = -np.log(np.append(UNKNOWN_FREQUENCY, frequencies))
    for name, values in (("costs", costs), ("weights", np.append(0, weights))):
        arrays[f"{name}_unit"] = np.float32(values.max() / 255)
        arrays[name] = np.rint(values / arrays[f"{name}_unit"]).astype(np.uint8)
    digest = hashlib.sha256(b"".join(array.tobytes() for array in arrays.values()))
    np.savez(path, format=FORMAT, fingerprint=digest.hexdigest()[:16], **arrays)
