"""Replay a stream past simulated readers, and record the evidence that the rule saw, with the truth."""

import codecs
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
from topics import Corpus, Topic, draw_stream, draw_topics

from starsieve import Document, Filter, InvalidInput, Profile
from starsieve.filtering import layout, thresholds
from starsieve.filtering.vectors import Vectors
from starsieve.text.pages import Page

PROFILES = 24
BROAD = 0.06
FOREIGN = 0.25  # of the streams have their letters swapped: a language without word vectors, stems or stop words
COLD = 0.12  # of the streams start with little or no traffic
ROWS = 350  # about; a profile's rows are thinned to this, and weighed up for it


@dataclass
class Reader:
    examples: int
    judging_relevant: float  # the shares of deliveries that get a judgement
    judging_rejected: float
    mistakes: float = 0.0
    reports_missed: float = 0.0


@dataclass
class Records:
    evidence: np.ndarray
    relevant: np.ndarray
    chance: np.ndarray  # with which the row was kept
    cosine: np.ndarray
    corpus: np.ndarray
    breadth: np.ndarray  # the topic's share of the stream, over BROAD, and at most 1
    presence: np.ndarray  # sums to 1 for each profile
    size: np.ndarray  # the topic's relevant pages
    kind: np.ndarray  # of topic

    def __getitem__(self, chosen: np.ndarray) -> "Records":
        return Records(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @staticmethod
    def joined(parts: "list[Records]") -> "Records":
        return Records(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Records)))


def draw_reader(topic: Topic, rng: np.random.Generator) -> Reader:
    # Someone with a single example mostly wants more of that very story.
    examples = rng.choice(
        [0, 1, 2, 3, 5, 10],
        p=[0.2, 0.35, 0.07, 0.3, 0.05, 0.03] if topic.story is not None else [0.3, 0.01, 0.05, 0.54, 0.07, 0.03],
    )
    share = rng.choice([0, 0.05, 0.2, 0.5, 1], p=[0.2, 0.05, 0.25, 0.08, 0.42])
    relevant, rejected = [(share, share), (share, 0), (0, share)][rng.choice(3, p=[0.86, 0.07, 0.07])]
    return Reader(examples, relevant, rejected, 0.1 * (rng.random() < 0.12), 0.03 * (share > 0 and rng.random() < 0.1))


def loosen_theta() -> None:
    """So that the records reach below theta, and show where it should lie."""
    chosen = thresholds.automatic_theta
    thresholds.automatic_theta = lambda *arguments: max(0.55 * chosen(*arguments) - 0.012, 0)


class Replay:
    """One stream and its readers. A reader's `truth` is 1 or 0 for each page, and -1 for an example."""

    def __init__(self, corpus: Corpus, model: Path, seed: int) -> None:
        rng = self._rng = np.random.default_rng(seed)
        cold = rng.random() < COLD
        rows, pages = draw_stream(corpus, 2500 if cold else rng.choice([5000, 12000], p=[0.6, 0.4]), rng)
        warm_up = min(rng.uniform(1100, 2600), max(len(pages) / 4, min(1030, len(pages) / 2)))
        self._name, self._start = corpus.name, int(rng.choice([0, 30, 200]) if cold else warm_up)
        self._disguise = partial(codecs.encode, encoding="rot13") if rng.random() < FOREIGN else str
        self._pages = [Page(page.id, self._disguise(page.title), self._disguise(page.text), page.url) for page in pages]
        self._numbers = {page.id: number for number, page in enumerate(pages)}
        self._sieve = Filter(model=model)
        self._sieve.process(self._pages[: self._start])
        self._readers: dict[str, tuple[Reader, Topic, np.ndarray]] = {}
        for number, topic in enumerate(draw_topics(corpus, rows, PROFILES, rng)):
            with suppress(InvalidInput):  # keywords that are all stop words
                self._add(str(number), topic)
        self._seen: list[tuple[np.ndarray, ...]] = []

    def run(self) -> Records:
        self._sieve._matcher.observer = self._observe
        batch = int(self._rng.choice([10, 25, 50]))
        for first in range(self._start, len(self._pages), batch):
            self._play(first, first + batch)
        columns = [np.concatenate(column) for column in zip(*self._seen, strict=True)]
        return Records.joined([self._records_of(profile_id, *columns) for profile_id in self._readers])

    def _add(self, profile_id: str, topic: Topic) -> None:
        reader, members = draw_reader(topic, self._rng), np.flatnonzero(topic.relevant)
        # The last ones before the start; where those are too few, later ones, which then no longer count.
        first = max(np.searchsorted(members, self._start) - reader.examples, 0)
        examples = members[first : first + reader.examples]
        if reader.examples == 1 and topic.story is not None and self._rng.random() < 0.8:
            examples = np.array([topic.story])
        keywords = self._disguise(topic.keywords) if not len(examples) or self._rng.random() < 0.9 else ""
        documents = [
            Document(page.id, page.title, page.text, url=page.url) for page in map(self._pages.__getitem__, examples)
        ]
        self._sieve.put_profile(Profile(profile_id, keywords, documents))
        truth = topic.relevant.astype(np.int8)
        truth[examples] = -1
        self._readers[profile_id] = reader, topic, truth

    def _play(self, first: int, end: int) -> None:
        rng, decisions = self._rng, self._sieve.process(self._pages[first:end])
        delivered = {(each.profile_id, self._numbers[each.doc_id]) for each in decisions}
        for profile_id, at in sorted(delivered):
            reader, _, truth = self._readers[profile_id]
            if rng.random() < (reader.judging_relevant if truth[at] else reader.judging_rejected):
                self._sieve.feedback(
                    profile_id, self._pages[at].id, bool(truth[at]) != (rng.random() < reader.mistakes)
                )
        for profile_id, (reader, _, truth) in self._readers.items():
            for at in first + np.flatnonzero(truth[first:end] > 0) if reader.reports_missed else ():
                if (profile_id, at) not in delivered and rng.random() < reader.reports_missed:
                    self._sieve.feedback(profile_id, self._pages[at].id, True)

    def _observe(self, vectors: Vectors, outcomes: np.ndarray, evidence: np.ndarray) -> None:
        """Hopeless candidates are many and alike, so few are kept."""
        weighed = np.isin(outcomes["stage"], (layout.DELIVERED, layout.RULE))
        chances = np.minimum(0.02 + 5 * outcomes["score"], 1)
        kept = np.flatnonzero(weighed & (self._rng.random(len(outcomes)) < chances))
        at = np.array([self._numbers[page.id] for page in vectors.pages])[outcomes["page"][kept]]
        self._seen.append(
            (outcomes["row"][kept], at, chances[kept], outcomes["cosine"][kept], evidence[kept].astype(np.float16))
        )

    def _records_of(self, profile_id: str, *columns: np.ndarray) -> Records:
        rows, at, chances, cosines, evidence = columns
        _, topic, truth = self._readers[profile_id]
        own = np.flatnonzero((rows == self._sieve._profiles[profile_id].row) & (truth[at] >= 0))
        # A profile's first decisions shape all the later ones, so more of them are kept.
        thinning = 0.8 * ROWS / (np.arange(len(own)) + ROWS) + 0.2 * min(ROWS / (len(own) + 1), 1)
        kept = self._rng.random(len(own)) < thinning
        own, each = own[kept], partial(np.full, kept.sum())
        return Records(
            evidence=evidence[own],
            relevant=truth[at[own]] > 0,
            chance=(chances[own] * thinning[kept]).astype(np.float32),
            cosine=cosines[own],
            corpus=each(self._name, "S40"),
            breadth=each(min((truth > 0).mean() / BROAD, 1), np.float32),
            presence=each(1 / max(len(own), 1), np.float32),
            size=each((truth[self._start :] > 0).sum(), np.float32),
            kind=each(topic.kind, np.int8),
        )
