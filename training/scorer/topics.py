"""Topics in a stream: its own labels, and the names and stories that real profiles mostly follow.

A program makes all but the labels themselves.
"""

from dataclasses import dataclass, replace

import numpy as np
from training.scorer.corpora import Corpus

STATED, DESCRIBED, NAMED, STORY, ABSENT, FACET, SENSE = range(7)
KIND_SHARES = [0.48, 0.07, 0.14, 0.09, 0, 0.14, 0.08]
LEAST_RELEVANT = 8


@dataclass
class Topic:
    keywords: str
    relevant: np.ndarray  # a flag for each page of the stream
    kind: int
    story: int | None = None  # the page around which it was made
    families: int = 0  # a bit for the family of another corpus that it came from

    def among(self, rows: np.ndarray) -> "Topic":
        story = np.flatnonzero(rows == self.story)
        return replace(self, relevant=self.relevant[rows], story=int(story[0]) if len(story) else None)


def draw_topic(stream: Corpus, rng: np.random.Generator) -> Topic:
    labels = [label for label, members in stream.labels.items() if LEAST_RELEVANT <= members.sum() < 0.5 * len(members)]
    kind = (
        rng.choice(len(KIND_SHARES), p=KIND_SHARES)
        if labels
        else rng.choice([NAMED, STORY, FACET], p=[0.25, 0.15, 0.6])
    )
    if kind >= NAMED:
        return {NAMED: _named_topic, STORY: story_topic, FACET: _facet_topic, SENSE: _sense_topic}[kind](stream, rng)
    chosen = rng.choice(labels, 2 if len(labels) > 9 and rng.random() < 0.06 else 1, replace=False)
    relevant = np.any([stream.labels[label] for label in chosen], axis=0)
    statements = stream.statements[-1 if rng.random() < 0.4 else 0]
    if kind == STATED:
        return Topic(", ".join(statements[label] for label in chosen), relevant, kind)
    return Topic(_telling_words(stream, np.flatnonzero(relevant), rng.integers(2, 7), rng, 2), relevant, kind)


def absent_topic(elsewhere: Corpus, family: int, size: int, rng: np.random.Generator) -> Topic:
    """A narrow topic of another corpus, on which this stream has nothing: most profiles wait most of the time."""
    narrowest = min((draw_topic(elsewhere, rng) for _ in range(2)), key=lambda topic: topic.relevant.mean())
    if narrowest.relevant.mean() > 0.04:
        narrowest = _named_topic(elsewhere, rng)
    return Topic(narrowest.keywords, np.zeros(size, bool), ABSENT, families=1 << family)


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


def _sense_topic(stream: Corpus, rng: np.random.Generator) -> Topic:
    """One of the two things that a word stands for, as the cat is one for "jaguar". Only feedback can tell which."""
    named = _named_topic(stream, rng)
    rows = np.flatnonzero(named.relevant)
    if len(rows) < LEAST_RELEVANT:
        return named
    own = stream.embeddings[rows] - stream.embeddings[rows].mean(axis=0)
    sides = own @ np.linalg.svd(own, full_matrices=False)[2][0] * rng.choice([-1, 1])
    named.relevant[rows[sides + 0.25 * sides.std() * rng.standard_normal(len(rows)) < 0]] = False
    return Topic(named.keywords.split()[0], named.relevant, SENSE)


def _facet_topic(stream: Corpus, rng: np.random.Generator) -> Topic:
    """What a few words mean together, as "steel tariffs" does. Pages with only some are mostly about other things."""
    weights, words, members = stream.words[0], [], np.ones(len(stream.pages), bool)
    frequencies = np.bincount(weights.indices, minlength=weights.shape[1])
    for _ in range(rng.integers(2, 5)):
        own = weights[np.flatnonzero(members)]
        shared = np.bincount(own.indices, minlength=weights.shape[1])
        chances = (
            own.power(2).sum(axis=0) * (shared >= 5) * (shared < 0.7 * members.sum()) * (frequencies < len(members) / 4)
        )
        if chances.any():
            words.append(rng.choice(len(chances), p=chances.astype(float) / chances.astype(float).sum()))
            members &= weights[:, [words[-1]]].toarray().ravel() > 0
    if len(words) < 2:
        return _named_topic(stream, rng)
    # A reader's idea of likeness is not quite ours, so only half of the dimensions count.
    seen = stream.embeddings * (rng.random(stream.embeddings.shape[1]) < 0.5)
    likeness = 2 * seen @ seen[members].mean(axis=0) + weights @ weights[np.flatnonzero(members)].mean(axis=0)
    ranks = np.argsort(np.argsort(-likeness - members))
    chances = np.where(
        members,
        rng.uniform(0.6, 0.97),
        rng.uniform(0.2, 0.7) / (1 + (ranks / (members.sum() * rng.uniform(1.2, 3))) ** 4),
    )
    return Topic(" ".join(dict.fromkeys(map(stream.spelling, words))), rng.random(len(chances)) < chances, FACET)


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
