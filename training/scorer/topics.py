"""Topics in a stream: its own labels, and the names and stories that real profiles mostly follow.

A program makes all but the labels themselves.
"""

from dataclasses import dataclass

import numpy as np
from training.scorer.corpora import Corpus

STATED, DESCRIBED, NAMED, STORY = range(4)
KIND_SHARES = [0.56, 0.12, 0.2, 0.12]
LEAST_RELEVANT = 8


@dataclass
class Topic:
    keywords: str
    relevant: np.ndarray  # a flag for each page of the stream
    kind: int
    story: int | None = None  # the page around which it was made


def draw_topic(stream: Corpus, rng: np.random.Generator) -> Topic:
    labels = [label for label, members in stream.labels.items() if members.sum() >= LEAST_RELEVANT]
    kind = rng.choice(4, p=KIND_SHARES) if labels else rng.choice([NAMED, STORY])
    if kind >= NAMED:
        return _named_topic(stream, rng) if kind == NAMED else story_topic(stream, rng)
    chosen = rng.choice(labels, 2 if len(labels) > 9 and rng.random() < 0.06 else 1, replace=False)
    relevant = np.any([stream.labels[label] for label in chosen], axis=0)
    statements = stream.statements[-1 if rng.random() < 0.4 else 0]
    if kind == STATED:
        return Topic(", ".join(statements[label] for label in chosen), relevant, kind)
    return Topic(_telling_words(stream, np.flatnonzero(relevant), rng.integers(2, 7), rng, 2), relevant, kind)


def _named_topic(stream: Corpus, rng: np.random.Generator) -> Topic:
    """A name, product or place: the pages in which its words weigh much, and some that are like them but lack them."""
    weights = stream.words[0]
    frequencies = np.bincount(weights.indices, minlength=weights.shape[1])
    usable = (frequencies >= min(LEAST_RELEVANT, frequencies.max())) & (frequencies <= max(len(stream.pages) / 15, 20))
    chances = (weights.power(3).sum(axis=0) / np.maximum(frequencies, 1) * usable).astype(float) ** 1.5 + 1e-30
    column = rng.choice(len(chances), p=chances / chances.sum())
    prominence = weights[:, [column]].toarray().ravel()
    has_word, centroid = prominence > 0, prominence @ weights
    words = [column]
    if rng.random() < 0.5:  # the words that go with it, as in "wheat corn harvest"
        words += [each for each in np.argsort(-centroid)[:8] if each != column and rng.random() < 0.3][:3]
    likeness = (
        weights @ centroid / prominence.sum()
        + 0.3 * (stream.embeddings @ (prominence @ stream.embeddings)) / prominence.sum()
    )
    # Both how much the word weighs and how like the others the page is tell whether it is about the thing.
    standing = np.argsort(np.argsort((prominence * likeness)[has_word])) / has_word.sum()
    chances = np.zeros(len(prominence))
    chances[has_word] = np.clip(rng.uniform(0.1, 0.9) + 1.0 * standing, 0.05, 0.97)
    others = np.argsort(-likeness * ~has_word)[: int(has_word.sum() * rng.uniform(0.2, 0.5 * len(words) + 0.3))]
    chances[others] = rng.uniform(0.1, 0.4 + 0.15 * len(words)) * np.linspace(1.3, 0.5, len(others))
    return Topic(" ".join(dict.fromkeys(map(stream.spelling, words))), rng.random(len(chances)) < chances, NAMED)


def story_topic(stream: Corpus, rng: np.random.Generator) -> Topic:
    """The pages around one page, as a reader might see it: by the whole text, by its class, and not without whims."""
    seed, weights = int(rng.integers(len(stream.pages))), stream.words[0]
    cosines, closeness = weights @ weights[[seed]].toarray().ravel(), stream.embeddings @ stream.embeddings[seed]
    for members in stream.labels.values():
        if members[seed] and members.mean() > 0.025:
            cosines, closeness = cosines * (0.5 + 0.5 * members), closeness * (0.7 + 0.3 * members)
    ranks = np.argsort(np.argsort(-(cosines + rng.uniform(0, 0.4) * closeness)))
    size = np.exp(rng.uniform(np.log(6), np.log(10 + len(ranks) / 100)))
    # From nearly all of the closest pages to a fifth of a wider circle.
    density = rng.uniform(0.2, 1) ** 1.5 + 0.1
    relevant = rng.random(len(ranks)) < np.minimum(density * 1.5 / (1 + ranks * density / size) ** 2.5, 0.97)
    relevant |= cosines > rng.uniform(0.25, 0.45)  # the same story, told again
    relevant[seed] = True
    title = stream.pages[seed].title
    words = _telling_words(
        stream, np.flatnonzero(relevant) if rng.random() < 0.6 else np.array([seed]), rng.integers(3, 9), rng, 3
    )
    return Topic(title if title and rng.random() < 0.25 else words, relevant, STORY, seed)


def _telling_words(stream: Corpus, rows: np.ndarray, count: int, rng: np.random.Generator, choice: int) -> str:
    """A few of the words that weigh most in these pages, beside the others: a reader seldom hits on the very best."""
    weights = stream.words[0]
    totals = weights[rows].mean(axis=0) - weights.mean(axis=0)
    best = np.argsort(-totals)[: choice * count + 2]
    return " ".join(dict.fromkeys(stream.spelling(column) for column in rng.permutation(best)[:count]))
