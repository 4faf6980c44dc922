"""Run batches of documents past profiles."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Records
from starsieve.matching import deciding
from starsieve.matching.deciding import Arrivals, Profiles, Scratch, decide
from starsieve.matching.features import FEATURES
from starsieve.matching.graph import new_bits
from starsieve.matching.layout import OUTCOME, WHY_TERMS
from starsieve.matching.network import Model, new_units
from starsieve.matching.pool import Pool
from starsieve.matching.retrieval import Index
from starsieve.matching.similarity import new_focus
from starsieve.matching.table import Reader, Table
from starsieve.matching.words import new_words
from starsieve.profiles.definitions import Definition
from starsieve.profiles.facts import DELIVERED_CHARACTERS, Excerpt, analyses_of_excerpts
from starsieve.query.index import ConditionIndex, Findings
from starsieve.query.multimap import distinct
from starsieve.stream.sheets import keys_of
from starsieve.stream.stream import Stream
from starsieve.stream.vectors import Vectors, vectorise
from starsieve.text.analysis import Analyses, unpack
from starsieve.text.pages import Page

LIVE = deciding.SCORES | deciding.COMMITS | deciding.EXPLORES
DRY = deciding.SCORES | deciding.SCORES_ALL
NEVER = 2**62


class Batch:
    """Pages on their way past profiles. A pair is `page << 32 | row`."""

    def __init__(self, pages: Sequence[Page], analyses: Analyses, vectors: Vectors, conditions: ConditionIndex) -> None:
        self.pages, self.analyses, self.vectors, self._conditions = pages, analyses, vectors, conditions
        self.revisions, self.positions = np.zeros((2, len(pages)), np.int64)
        self.same_text = np.zeros(len(pages), np.bool_)

    @cached_property
    def findings(self) -> Findings:
        return self._conditions.find(self.pages, self.analyses)


class Observation(NamedTuple):
    """What the scorer saw, with a row for each outcome. Training listens to these."""

    pages: Sequence[Page]
    profile_ids: Records
    outcomes: Records
    features: Floats
    traits: Floats


class Matcher:
    def __init__(self, stream: Stream, model: Model, by_information: bool) -> None:
        self.stream, self.model = stream, model
        self.pool, self.table, self.index, self.conditions = Pool(), Table(), Index(), ConditionIndex()
        self.focus, self.bits, self.units = new_focus(by_information), new_bits(), new_units()
        self.next_fit = NEVER  # no profile is due for one before this position
        self.observer: Callable[[Observation], None] | None = None
        self._scratch = Scratch(
            self.bits,
            self.units,
            np.zeros((1, FEATURES), np.float32),
            np.zeros(WHY_TERMS, np.float32),
            new_words(),
        )

    def batch(self, pages: Sequence[Page], analysed: Sequence[bytes]) -> Batch:
        analyses, keys = unpack(analysed), keys_of([page.id for page in pages])
        vectors = vectorise(analyses, keys, self.stream.statistics, self.focus.by_information)
        return Batch(pages, analyses, vectors, self.conditions)

    def vectors_of(self, excerpts: Sequence[Excerpt]) -> Vectors:
        analyses, keys = unpack(analyses_of_excerpts(excerpts)), keys_of([excerpt.id for excerpt in excerpts])
        return vectorise(analyses, keys, self.stream.statistics, self.focus.by_information)

    def enlist(self, reader: Reader) -> None:
        """Put the profile in the index as it now stands, unless it is a scratch copy."""
        beliefs = self.table.beliefs[reader.row]
        if self.table.by_id.get(reader.definition.id) is not reader:
            return
        self.next_fit = min(self.next_fit, int(beliefs["due"]))
        if reader.definition.conditions.query or np.isinf(beliefs["theta"]):
            self.index.remove(reader.row)  # its conditions propose all that it may get
        else:
            theta = -1 if self.observer else beliefs["theta"]
            self.index.put(reader.row, reader.terms[: beliefs["query_size"]], beliefs, theta)

    def remove(self, reader: Reader) -> None:
        self.index.remove(reader.row)
        self.conditions.remove(reader.row)
        self.table.remove(reader)

    def place(self, definition: Definition) -> Reader:
        """A blank profile, in place of any with its id."""
        if replaced := self.table.by_id.get(definition.id):
            self.remove(replaced)
        reader = self.table.add(definition)
        self.conditions.put(reader.row, definition.conditions)
        return reader

    def absorb(self, other: "Matcher") -> None:
        """Take over the profiles of another, exactly as they are."""
        slots = self.pool.absorb(other.pool)
        for original in other.table.by_id.values():
            reader = self.place(original.definition)
            self.table.copy(other.table, original, reader)
            self.table.changed[reader.row] = other.table.changed[original.row]
            for rows in (reader.vertices, reader.log):
                rows["slot"] = slots[rows["slot"]]
            self.enlist(reader)

    @contextmanager
    def scratch(self, definition: Definition) -> Iterator[Reader]:
        self.pool.tidy(self.table)
        with self.table.scratch(definition) as reader:
            yield reader

    def match(self, batch: Batch) -> Iterator[Records]:
        """Outcomes for the pairs that the index, a query or a watch list proposes, in runs of whole pages."""
        asked_for, first = distinct(np.append(batch.findings.queried, batch.findings.watched)), 0
        while first < len(batch.pages):
            pairs, end = self.index.propose(batch.vectors, first)
            due = asked_for[np.searchsorted(asked_for, first << 32) : np.searchsorted(asked_for, end << 32)]
            outcomes = self.allowed(batch, distinct(np.append(pairs, due)) if len(due) else pairs)
            if len(outcomes):
                yield self.run(batch, outcomes, LIVE)
            first = end

    def allowed(self, batch: Batch, pairs: Longs) -> Records:
        """Blank outcomes for those of these sorted pairs that meet their profile's conditions."""
        findings = batch.findings
        pairs = pairs[findings.refusals(pairs) == 0]
        outcomes = blank_outcomes(pairs >> 32, pairs & 0xFFFFFFFF)
        for name, found in (("queried", findings.queried), ("watched", findings.watched)):
            if len(found):
                outcomes[name] = found[np.searchsorted(found, pairs).clip(max=len(found) - 1)] == pairs
        return outcomes

    def run(self, batch: Batch, outcomes: Records, mode: int) -> Records:
        table, scratch = self.table, self._scratch
        if mode & deciding.COMMITS:
            counts = np.bincount(outcomes["row"])
            rows = np.flatnonzero(counts)
            table.make_room(rows, counts[rows])
            table.changed[rows] = True
        if observer := mode == LIVE and self.observer:
            scratch = scratch._replace(features=np.zeros((len(outcomes), FEATURES), np.float32))
            mode |= deciding.SCORES_ALL
        with self.pool.taking(batch.vectors, lambda page: Excerpt.of(batch.pages[page], DELIVERED_CHARACTERS)) as slots:
            self._decide(
                batch.vectors,
                Arrivals(batch.revisions, batch.positions, batch.same_text, slots),
                scratch,
                outcomes,
                mode,
            )
        if observer:
            rows = outcomes["row"]
            observer(
                Observation(
                    batch.pages, table.names[rows, 0], outcomes, scratch.features, table.beliefs["traits"][rows]
                )
            )
        return outcomes

    def try_vectors(
        self, reader: Reader, vectors: Vectors, outcomes: Records | None = None, mode: int = DRY
    ) -> Records:
        """How the profile now scores documents: by default all, as if they met its conditions. Nothing changes."""
        zeros = np.zeros(len(vectors.documents), np.int64)
        outcomes = blank_outcomes(np.arange(len(zeros)), reader.row) if outcomes is None else outcomes
        self._decide(vectors, Arrivals(zeros, zeros, zeros.astype(np.bool_), zeros), self._scratch, outcomes, mode)
        return outcomes

    def _decide(self, vectors: Vectors, arrivals: Arrivals, scratch: Scratch, outcomes: Records, mode: int) -> None:
        profiles = Profiles(self.table.beliefs, self.table.activity, self.table.addresses)
        scorer = (self.model.features, self.model.relevance)
        decide(self.pool.slots, self.focus, profiles, *scorer, vectors, arrivals, scratch, outcomes, mode)


def blank_outcomes(pages: Records, rows: Records | int) -> Records:
    outcomes = np.zeros(len(pages), OUTCOME)
    outcomes["page"], outcomes["row"] = pages, rows
    return outcomes
