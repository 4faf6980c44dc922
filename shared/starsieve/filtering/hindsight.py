"""Runs the recent documents past one profile: to preview it, to backfill it, and to rank them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from starsieve.kernels.compiled import Longs, Records
from starsieve.learning.trainer import Trainer
from starsieve.matching import deciding
from starsieve.matching.decisions import decisions_of
from starsieve.matching.layout import DELIVERED, DELIVERY, RULE
from starsieve.matching.matcher import DRY, Batch, Matcher, blank_outcomes
from starsieve.matching.pool import NO_SLOT
from starsieve.matching.table import Reader
from starsieve.messages import Decision, DocumentId
from starsieve.profiles.definitions import Definition
from starsieve.profiles.facts import DELIVERIES
from starsieve.query.index import ConditionIndex
from starsieve.stream.recent import RECENT, Held, analyses_of
from starsieve.stream.sheets import key_of, lay_out
from starsieve.stream.sightings import SEEN


class Hindsight:
    def __init__(self, matcher: Matcher, trainer: Trainer) -> None:
        self._matcher, self._trainer, self._stream, self._table = matcher, trainer, matcher.stream, matcher.table

    def forget(self) -> None:
        """When the recent documents have changed."""
        self.__dict__.pop("recent", None)

    @cached_property
    def recent(self) -> tuple[Batch, Records]:
        """The latest version of each recent document, and whether it is held whole."""
        positions = self._stream.latest_versions()
        held = self._held_at(positions)
        return self.batch_at(positions, held), np.array([each.whole for each in held], np.bool_)

    def batch_at(self, positions: Longs, held: Sequence[Held]) -> Batch:
        batch = self._matcher.batch([each.page for each in held], analyses_of(held))
        batch.positions, batch.revisions = positions, self._stream.sightings.rows["revision"][positions % SEEN]
        return batch

    def candidates(self, reader: Reader, batch: Batch, whole: Records | bool = True) -> Records:
        """Blank outcomes for the pages that meet its conditions. A page that was cut may hide what fails them."""
        conditions, own = reader.definition.conditions, ConditionIndex()
        own.put(reader.row, conditions)
        batch.findings = own.find(batch.pages, batch.analyses)
        checkable = np.flatnonzero(np.broadcast_to(whole | (not conditions.reads_text), len(batch.pages)))
        return self._matcher.allowed(batch, checkable << 32 | reader.row)

    def scored(self, reader: Reader, batch: Batch, whole: Records | bool = True) -> Records:
        return self._matcher.try_vectors(reader, batch.vectors, self.candidates(reader, batch, whole), DRY)

    def preview(self, definition: Definition) -> tuple[list[Decision], Records]:
        batch, whole = self.recent
        with self._matcher.scratch(definition) as reader:
            # So that it meets the same documents again, and does not take them for repeats.
            self._table.log(reader)["slot"], self._table.vertices(reader)["delivered"] = NO_SLOT, False
            self._trainer.define(reader, definition)
            outcomes = self._matcher.run(
                batch, self.candidates(reader, batch, whole), deciding.SCORES | deciding.COMMITS
            )
            return self._decisions(batch, outcomes), outcomes

    def backfill(self, reader: Reader, previewed: Records, is_new: bool) -> tuple[list[Decision], Records]:
        """Deliver what the preview has shown, but for what the profile has had."""
        batch, whole = self.recent
        outcomes = self.candidates(reader, batch, whole)
        for field in ("stage", "reason", "score"):
            outcomes[field] = previewed[field]
        had = np.isin(batch.vectors.documents["key"][outcomes["page"]], self._table.log(reader)["key"])
        due = ~had & ((outcomes["stage"] == DELIVERED) | ((outcomes["stage"] >= RULE) & is_new))
        outcomes = self._matcher.run(batch, outcomes[due], deciding.COMMITS)
        return self._decisions(batch, outcomes), outcomes

    def set_delivered(self, reader: Reader, doc_id: DocumentId, score: float | None) -> None:
        key, activity, log = key_of(doc_id), self._table.activity[reader.row], self._table.log_in_order(reader)
        if score is None and key in log["key"]:
            erased = np.array([(0, 0, 0, 0, NO_SLOT, 0)] * int(activity["deliveries"] > DELIVERIES), DELIVERY)
            log = np.concatenate([erased, np.delete(log, np.flatnonzero(log["key"] == key)[-1])])
            activity["deliveries"] -= 1
            self._table.attach(reader, "log", np.roll(log, activity["deliveries"] % DELIVERIES))
            vertices = self._table.vertices(reader)
            vertices["delivered"] &= vertices["key"] != key
            self._table.changed[reader.row] = True
        elif score is not None and key not in log["key"] and (at := self._stream.position_of(doc_id)) is not None:
            outcomes, positions = blank_outcomes(np.zeros(1), reader.row), np.array([at])
            outcomes["score"] = score
            self._matcher.run(self.batch_at(positions, self._held_at(positions)), outcomes, deciding.COMMITS)

    def _held_at(self, positions: Longs) -> list[Held]:
        return [held for at in positions.tolist() if (held := self._stream.recent.ring[at % RECENT])]

    def _decisions(self, batch: Batch, outcomes: Records) -> list[Decision]:
        return decisions_of(self._matcher, batch, lay_out(batch.pages), outcomes, backfill=True)
