"""Streams and topics from a labelled corpus: its own labels, and the narrow topics that real profiles mostly are."""

import gzip
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from starsieve.text.analyser import Analyser
from starsieve.text.meaning import meanings
from starsieve.text.pages import Page, accept
from starsieve.text.weighting import ltc

LABEL, THINNED, NARROW, NAMED = range(4)
LEAST_RELEVANT = 12
LONG_TEXT = 400


@dataclass
class Topic:
    keywords: str
    relevant: np.ndarray  # a flag for each page of the stream
    kind: int
    story: int | None = None  # the page around which a narrow topic was made


class Corpus:
    """A folder with docs.jsonl.gz (`id`, `labels`, content) and perhaps topics.jsonl (`id`, `title`)."""

    def __init__(self, folder: Path) -> None:
        with gzip.open(folder / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows = [row for row in map(json.loads, lines) if row.get("split") != "unused"]
        self.name = folder.name
        self.pages = [replace(accept(row), links=None, anchors=None) for row in rows]
        self.labels: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(rows), bool))
        for number, row in enumerate(rows):
            for label in row["labels"]:
                self.labels[label][number] = True
        self.statements = {label: re.sub(r"[._-]", " ", label) for label in self.labels}
        if (folder / "topics.jsonl").exists():
            with (folder / "topics.jsonl").open(encoding="utf-8") as lines:
                self.statements |= {topic["id"]: topic["title"] for topic in map(json.loads, lines)}
        self.counts = Analyser().count([f"{page.title}\n{page.text}" for page in self.pages])
        self.weights = ltc(self.counts.matrix)
        self.meanings = meanings(self.counts, self.weights)
        self.has_long_texts = np.median([len(page.text) for page in self.pages]) > LONG_TEXT


def draw_stream(corpus: Corpus, size: int, rng: np.random.Generator) -> tuple[np.ndarray, list[Page]]:
    """Some of the corpus, in order: at times a few classes only, or classes thinned until rare, or texts cut short."""
    keeping = np.ones(len(corpus.pages))
    large = [members for members in corpus.labels.values() if members.sum() > 300]
    chance = rng.random()
    if chance < 0.35 and len(large) > 4:
        keeping *= np.any(rng.permutation(large)[: rng.integers(4, min(len(large), 9))], axis=0)
    elif chance > 0.8:
        for members in corpus.labels.values():
            if members.sum() > 300 and rng.random() < 0.5:
                keeping[members] = min(1, np.exp(rng.uniform(np.log(30), np.log(400))) / members.sum())
    rows = np.flatnonzero(rng.random(len(keeping)) < keeping)
    if len(rows) > size:
        start = rng.integers(len(rows) - size)
        rows = rows[start : start + size] if rng.random() < 0.5 else np.sort(rng.choice(rows, size, replace=False))
    pages = [corpus.pages[row] for row in rows]
    if corpus.has_long_texts and rng.random() < 0.45:
        characters, titled = rng.choice([100, 200, 400]), rng.random() < 0.5
        starts = [0 if titled else len(page.text) // 3 for page in pages]
        pages = [
            Page(page.id, page.title if titled else "", page.text[start : start + characters])
            for page, start in zip(pages, starts, strict=True)
        ]
    return rows, pages


def draw_topics(corpus: Corpus, rows: np.ndarray, count: int, rng: np.random.Generator) -> list[Topic]:
    labels = [label for label, members in corpus.labels.items() if members[rows].sum() >= LEAST_RELEVANT]
    topics = []
    for label in rng.choice(labels, count * 2 // 3, replace=len(labels) < count * 2 // 3) if labels else ():
        relevant = corpus.labels[label][rows]
        own = rng.random() < 0.6
        keywords = corpus.statements[label] if own else _telling_words(corpus, rows[relevant], rng.integers(1, 5), rng)
        topics.append(
            Topic(keywords, relevant, THINNED if relevant.mean() < 0.3 * corpus.labels[label].mean() else LABEL)
        )
    while len(topics) < count:
        topics.append((_named_topic if rng.random() < 0.4 else _narrow_topic)(corpus, rows, rng))
    return topics


def _named_topic(corpus: Corpus, rows: np.ndarray, rng: np.random.Generator) -> Topic:
    """A name, product or place: the pages in which its word weighs much, and some that are like them but lack it."""
    weights = corpus.weights[rows]
    frequencies = np.bincount(weights.indices, minlength=weights.shape[1])
    strengths = weights.power(3).sum(axis=0) / np.maximum(frequencies, 1) * (frequencies >= 15) * (frequencies <= 300)
    column = rng.choice(len(strengths), p=(chances := strengths.astype(float) ** 2 + 1e-30) / chances.sum())
    prominence = weights[:, [column]].toarray().ravel()
    likeness = weights @ (prominence @ weights)
    has_word = prominence > 0
    # Both how much the word weighs and how like the others the page is tell whether it is about the thing.
    standing = np.argsort(np.argsort((prominence * likeness)[has_word])) / has_word.sum()
    chances = np.zeros(len(rows))
    chances[has_word] = np.clip(rng.uniform(-0.2, 0.6) + 1.2 * standing, 0.05, 0.97)
    chances[np.argsort(-likeness * ~has_word)[: has_word.sum() // 2]] = rng.uniform(0, 0.4)
    return Topic(corpus.counts.spelling(column), rng.random(len(rows)) < chances, NAMED)


def _narrow_topic(corpus: Corpus, rows: np.ndarray, rng: np.random.Generator) -> Topic:
    """The pages around one page, as a reader might see it: by the whole text, by its class, and not without whims."""
    seed = rng.choice(rows)
    query = corpus.weights[[seed]].toarray().ravel()
    cosines, closeness = (corpus.weights @ query)[rows], (corpus.meanings @ corpus.meanings[seed])[rows]
    for members in corpus.labels.values():
        if members[seed] and members.sum() > 300:
            cosines, closeness = cosines * (0.4 + 0.6 * members[rows]), closeness * (0.7 + 0.3 * members[rows])
    ranks = np.argsort(np.argsort(-(cosines + rng.uniform(0, 0.3) * closeness)))
    size = np.exp(rng.uniform(np.log(10), np.log(70)))
    # From nearly all of the closest pages to a fifth of a wider circle.
    density = rng.uniform(0.2, 1) ** 1.5 + 0.1
    relevant = rng.random(len(rows)) < np.minimum(density * 1.5 / (1 + ranks * density / size) ** 2.5, 0.97)
    relevant |= (cosines > rng.uniform(0.3, 0.45)) | (rows == seed)  # the same story, told again
    title = corpus.pages[seed].title
    words = _telling_words(corpus, rows[relevant] if rng.random() < 0.5 else np.array([seed]), rng.integers(4, 11), rng)
    return Topic(title if title and rng.random() < 0.3 else words, relevant, NARROW, int(np.searchsorted(rows, seed)))


def _telling_words(corpus: Corpus, rows: np.ndarray, count: int, rng: np.random.Generator) -> str:
    """A few of the words that weigh most in these pages: a reader seldom hits on the very best."""
    totals = corpus.weights[rows].sum(axis=0)
    best = np.argsort(-totals)[: min(5 * count + 5, np.count_nonzero(totals))]
    return " ".join(corpus.counts.spelling(column) for column in rng.permutation(best)[:count]) or "news"
