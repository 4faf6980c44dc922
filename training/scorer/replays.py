"""Replay a stream past simulated readers, and record what the scorer saw, with the truth."""

from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
from training.scorer.corpora import Corpus
from training.scorer.topics import LEAST_RELEVANT, SENSE, STORY, Topic, story_topic

from starsieve import Document, Filter, InvalidInput, Profile
from starsieve.matching import layout
from starsieve.matching.features import FEATURES
from starsieve.matching.matcher import Observation
from starsieve.matching.network import Model

ROWS = 220  # about; a profile's rows are thinned to this, and weighed up for it
INPUTS = FEATURES + layout.TRAITS
UNKNOWN = -1  # in place of the truth


@dataclass
class Habits:
    examples: int = 0
    answers: int = 0
    judging_relevant: float = 0.0  # the shares of deliveries that get a judgement
    judging_rejected: float = 0.0
    patience: int = 0  # judgements, after which the reader stops
    mistakes: float = 0.0
    reports_missed: float = 0.0
    by_query: bool = False
    turns: bool = False  # to another topic, of which the reader names a few documents


@dataclass
class Samples:
    inputs: np.ndarray  # the features, then the traits
    relevant: np.ndarray
    delivered: np.ndarray
    chance: np.ndarray  # with which the row was kept
    profile: np.ndarray  # a number for each
    share: np.ndarray  # the topic's, of the stream
    size: np.ndarray  # the topic's relevant pages
    kind: np.ndarray  # of topic
    families: np.ndarray  # a bit for each family of corpora in the stream

    def __getitem__(self, chosen: np.ndarray) -> "Samples":
        return Samples(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @staticmethod
    def joined(parts: "list[Samples]") -> "Samples":
        return Samples(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Samples)))


def draw_habits(topic: Topic, rng: np.random.Generator) -> Habits:
    examples = int(
        rng.choice(
            [0, 1, 2, 3, 6], p=[0.3, 0.45, 0.05, 0.17, 0.03] if topic.kind == STORY else [0.55, 0.22, 0.04, 0.16, 0.03]
        )
    )
    answers = int(rng.choice([0, 2, 5, 10, 20], p=[0.77, 0.03, 0.05, 0.12, 0.03]))
    share = rng.choice(
        [0, 0.05, 0.2, 0.5, 1], p=[0.8, 0.02, 0.08, 0.02, 0.08] if answers else [0.5, 0.02, 0.14, 0.03, 0.31]
    )
    share = rng.choice([0.5, 1]) if topic.kind == SENSE else share
    relevant, rejected = [(share, share), (share, 0), (0, share)][
        rng.choice(3, p=[0.6, 0.2, 0.2] if share == 1 else [0.9, 0.05, 0.05])
    ]
    patience = int(rng.choice([3, 12, 250, 2000], p=[0.05, 0.06, 0.59, 0.3]))
    missed = 0.05 * (relevant > 0 and rng.random() < 0.15)
    by_query = (
        not examples
        and rng.random() < (0.5 if topic.kind == SENSE else 0.15 if share else 0.02)
        and len(topic.keywords.split()) < 6
    )
    turns = min(relevant, rejected) >= 0.5 and patience > 100 and not by_query and rng.random() < 0.15
    mistakes = 0.08 * (rng.random() < 0.1)
    return Habits(examples, answers, relevant, rejected, 2000 if turns else patience, mistakes, missed, by_query, turns)


class Replay:
    """`unsure` marks the pages of another corpus, whose labels say nothing about this one's topics."""

    def __init__(
        self,
        stream: Corpus,
        unsure: np.ndarray,
        topics: list[Topic],
        start: int,
        model: Model,
        rng: np.random.Generator,
    ) -> None:
        self._stream, self._unsure, self._rng, self._pages = stream, unsure, rng, stream.pages
        self._start = start
        self._numbers = {page.id: number for number, page in enumerate(stream.pages)}
        self._sieve = Filter(model=model)
        self._sieve.process(stream.pages[: self._start], stream.analyses[: self._start])
        self._sieve.observe(self._observe)
        self._readers: dict[str, tuple[Habits, Topic, np.ndarray]] = {}
        self._named: list[tuple[int, str]] = []  # pages that a reader points out as they come
        for number, topic in enumerate(topics):
            with suppress(InvalidInput):  # keywords that are all stop words
                self._add(str(number), topic, topics[number - 1])
        self._seen = [
            (np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0, bool), np.zeros((0, INPUTS), np.float16))
        ]

    def run(self, families: int) -> Samples:
        batch = int(self._rng.choice([10, 25, 50])) if len(self._pages) > 300 else 3
        for first in range(self._start, len(self._pages), batch):
            self._play(first, first + batch)
        columns = [np.concatenate(column) for column in zip(*self._seen, strict=True)]
        return Samples.joined([self._samples_of(profile_id, families, *columns) for profile_id in self._readers])

    def _add(self, profile_id: str, topic: Topic, other: Topic) -> None:
        rng, habits = self._rng, draw_habits(topic, self._rng)
        members = rng.permutation(np.flatnonzero(topic.relevant))
        # From before the start; where those are too few, later ones, which then no longer count.
        examples = members[np.argsort(members >= self._start, kind="stable")][: habits.examples]
        if habits.examples == 1 and topic.story is not None and rng.random() < 0.8:
            examples = np.array([topic.story])
        documents = [
            Document(page.id, page.title, page.text, url=page.url) for page in map(self._pages.__getitem__, examples)
        ]
        if habits.by_query:
            words = ["".join(filter(str.isalnum, word)).lower() for word in topic.keywords.split()]
            self._sieve.put_profile(Profile(profile_id, query=" OR ".join(filter(None, words))))
        else:
            self._sieve.put_profile(
                Profile(profile_id, topic.keywords if not documents or rng.random() < 0.85 else "", documents)
            )
        truth, embeddings = topic.relevant.astype(np.int8), self._stream.embeddings
        if self._unsure.any() and topic.story is None and len(members):
            closeness = embeddings @ embeddings[members].mean(axis=0)
            truth[self._unsure & ~topic.relevant & (closeness > 0.6 * np.median(closeness[members]))] = UNKNOWN
        for _ in range(habits.answers):
            for question in self._sieve.questions(profile_id, 1):
                self._sieve.feedback(profile_id, question.doc_id, truth[self._numbers[question.doc_id]] != 0)
        if habits.turns and not self._unsure.any():
            turn = int(self._start + rng.uniform(0.2, 0.6) * (len(truth) - self._start))
            if len(later := turn + np.flatnonzero(other.relevant[turn:])) >= LEAST_RELEVANT:
                truth[turn:] = other.relevant[turn:]
                self._named += [(at, profile_id) for at in later[: rng.integers(1, 5)]]
        truth[examples] = UNKNOWN
        self._readers[profile_id] = habits, topic, truth

    def _play(self, first: int, end: int) -> None:
        rng, decisions = self._rng, self._sieve.process(self._pages[first:end], self._stream.analyses[first:end])
        delivered = {(each.profile_id, self._numbers[each.doc_id]) for each in decisions}
        for profile_id, at in sorted(delivered):
            habits, _, truth = self._readers[profile_id]
            if (
                truth[at] != UNKNOWN
                and habits.patience
                and rng.random() < (habits.judging_relevant if truth[at] else habits.judging_rejected)
            ):
                habits.patience -= 1
                self._sieve.feedback(
                    profile_id, self._pages[at].id, bool(truth[at]) != (rng.random() < habits.mistakes)
                )
        for at, profile_id in self._named:
            if first <= at < end:
                self._sieve.feedback(profile_id, self._pages[at].id, True)
        for profile_id, (habits, _, truth) in self._readers.items():
            for at in first + np.flatnonzero(truth[first:end] > 0) if habits.reports_missed else ():
                if (profile_id, at) not in delivered and rng.random() < habits.reports_missed:
                    self._sieve.feedback(profile_id, self._pages[at].id, True)
            if habits.reports_missed and rng.random() < 3 * (end - first) / len(self._pages):
                self._take_up_a_story(profile_id, truth, end)

    def _take_up_a_story(self, profile_id: str, truth: np.ndarray, position: int) -> None:
        """The reader marks a story that lies beside the topic, and wants its follow-ups too."""
        story = story_topic(self._stream, self._rng)
        page = self._pages[story.story]
        self._sieve.feedback(profile_id, page.id, True, document=page)
        truth[position:][story.relevant[position:]] = 1
        truth[story.story] = UNKNOWN

    def _observe(self, seen: Observation) -> None:
        """Hopeless candidates are many and alike, so few are kept."""
        outcomes = seen.outcomes
        chances = np.minimum(
            0.01 + 20 / len(self._pages) + 5 * outcomes["score"] + 0.02 * outcomes["level"] * (outcomes["level"] > 4), 1
        )
        kept = np.flatnonzero(self._rng.random(len(outcomes)) < chances)
        at = np.array([self._numbers[page.id] for page in seen.pages])[outcomes["page"][kept]]
        inputs = np.hstack([seen.features[kept], seen.traits[kept]]).astype(np.float16)
        self._seen.append(
            (seen.profile_ids[kept].astype(int), at, chances[kept], outcomes["stage"][kept] == layout.DELIVERED, inputs)
        )

    def _samples_of(self, profile_id: str, families: int, *columns: np.ndarray) -> Samples:
        profiles, at, chances, delivered, inputs = columns
        _, topic, truth = self._readers[profile_id]
        own = np.flatnonzero((profiles == int(profile_id)) & (truth[at] != UNKNOWN))
        # A profile's first decisions shape all the later ones, so more of them are kept.
        thinning = 0.4 * ROWS / (np.arange(len(own)) + ROWS / 2.5) * 0.6 + 0.4 * min(ROWS / (len(own) + 1), 1)
        kept = self._rng.random(len(own)) < thinning
        own, each = own[kept], partial(np.full, kept.sum())
        return Samples(
            inputs=inputs[own],
            relevant=truth[at[own]] > 0,
            delivered=delivered[own],
            chance=(chances[own] * thinning[kept]).astype(np.float32),
            profile=each(self._rng.integers(2**62)),
            share=each((truth > 0).mean(), np.float32),
            size=each((truth[self._start :] > 0).sum(), np.float32),
            kind=each(topic.kind, np.int8),
            families=each(families | topic.families),
        )
