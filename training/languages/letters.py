"""The model that identifies languages: the n-grams that tell them apart best, and what each costs in each."""

from collections import Counter

import numpy as np

from starsieve.text.characters import fold
from starsieve.text.identification import COSTS_PER_NAT, LETTER_BITS, LETTER_MASK

SMOOTHING = 4e-6  # as a share of all letters: a context rarer than this mostly leaves the word to a shorter one
CANDIDATE = 1.5e-5
WITHOUT_ACCENTS = 0.05  # the share of Latin text that is typed without them
HIGHEST_COST = 15


def fit(shares: list[Counter[str]], size: int) -> dict[int, np.ndarray]:
    """For the languages of one script, the likeliest first: each chosen n-gram, packed, with its costs."""
    shares = [_also_without_accents(own) for own in shares]
    common = {ngram for own in shares for ngram, share in own.items() if share > CANDIDATE}
    ngrams = sorted({ngram[start:] for ngram in common for start in range(len(ngram))}, key=lambda n: (len(n), n))
    place = {ngram: row for row, ngram in enumerate(ngrams)}
    seen = np.array([[own.get(ngram, 0) for ngram in ngrams] for own in shares], np.float32).T
    before = np.array([[own.get(ngram[:-1], 0) for ngram in ngrams] for own in shares], np.float32).T
    lengths, shorter = np.array(list(map(len, ngrams))), np.array([place.get(ngram[1:], 0) for ngram in ngrams])
    chances = seen + 1e-7
    for length in range(2, lengths.max() + 1):
        rows = lengths == length
        chances[rows] = (seen[rows] + SMOOTHING * chances[shorter[rows]]) / (np.maximum(before, seen)[rows] + SMOOTHING)
    costs = -np.log(chances)
    costs = np.minimum((costs - costs.min(axis=1, keepdims=True)) * COSTS_PER_NAT, HIGHEST_COST)
    # An n-gram is worth how often it occurs, times how far it moves its language from the others.
    likely = np.arange(1, len(shares) + 1) ** -0.7
    change = costs - costs[shorter]
    gains = (seen * np.abs(change - (change @ likely / likely.sum())[:, None])) @ likely
    chosen = np.argsort(-np.where(lengths == 1, np.inf, gains), kind="stable")[:size]
    # A bare edge belongs to no script.
    return {_packed(ngrams[row]): np.rint(costs[row]).astype(np.uint8) for row in chosen if ngrams[row].strip()}


def _also_without_accents(shares: Counter[str]) -> Counter[str]:
    mixed = Counter(shares)
    for ngram, share in shares.items():
        if not ngram.isascii() and (bare := fold(ngram)).isascii() and len(bare) == len(ngram):
            mixed[bare] += WITHOUT_ACCENTS * share
    return mixed


def _packed(ngram: str) -> int:
    return sum((ord(letter) & LETTER_MASK) << LETTER_BITS * place for place, letter in enumerate(reversed(ngram)))
