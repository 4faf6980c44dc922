"""MinHash signatures over word pairs, which tell the same story told again from another on the same subject."""

import numpy as np

from starsieve.kernels.compiled import Longs, Record, Records, Terms, count_bits, kernel, step
from starsieve.kernels.hashing import finish, mix
from starsieve.text.tokens import FRAGMENT, Tokens

HASHES = 64
SHARED_BY_DUPLICATES = 44  # of the hashes: about 70% of the word pairs
BRIEF_DISTANCE = 20  # a duplicate's brief differs in at most the hashes that differ; a stranger's in about 32 bits
MULTIPLIERS = np.array([(0x9E3779B1 * (2 * i + 1) ** 3) % 2**32 for i in range(HASHES)], np.uint32)


def sign(tokens: Tokens, text_ends: Longs, documents: Records) -> None:
    """Fill in `signature`, a byte of each least hash, and `brief`, a bit of each."""
    _sign_all(tokens.rows, tokens.starts, text_ends, np.empty(HASHES, np.uint32), documents)


@kernel
def _sign_all(tokens: Records, starts: Longs, text_ends: Longs, least: Terms, documents: Records) -> None:
    for i in range(len(documents)):
        _sign(tokens[starts[i] : starts[i + 1]], text_ends[i], least, documents[i])


@step
def _sign(tokens: Records, text_end: int, least: Terms, document: Record) -> None:
    least[:] = 2**32 - 1
    before = 0
    for i in range(len(tokens)):
        if tokens[i]["kind"] <= FRAGMENT and tokens[i]["start"] < text_end:
            pair = np.uint32(finish(mix(before >> 7, tokens[i]["hash"])))
            before = tokens[i]["hash"]
            for k in range(HASHES):
                least[k] = min(least[k], np.uint32(pair * MULTIPLIERS[k]))
    brief = np.uint64(0)
    for k in range(HASHES):
        byte = finish(least[k]) & 255
        document["signature"][k] = byte
        brief |= np.uint64(byte & 1) << np.uint64(k)
    document["brief"] = brief


@step
def may_be_duplicates(brief: np.uint64, other: np.uint64) -> bool:
    return count_bits(brief ^ other) <= BRIEF_DISTANCE  # type: ignore[no-any-return]


@step
def are_duplicates(document: Record, other: Record) -> bool:
    shared = 0
    for k in range(HASHES):
        shared += document["signature"][k] == other["signature"][k]
    return shared >= SHARED_BY_DUPLICATES
