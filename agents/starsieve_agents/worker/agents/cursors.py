"""Reads input partitions from where the journal has got to.

A cursor moves only once the journal holds all that lies before it, and every fetch starts at the cursors. A batch
that is dropped on its way, as Faust does at a rebalance, is therefore fetched again.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from aiokafka import ConsumerRecord, TopicPartition

from starsieve_agents.worker.compat.kafka_internals import Fetched
from starsieve_agents.worker.topics.catalogue import Catalogue


@dataclass
class Cursor:
    topic_id: str
    offset: int
    announced: bool = False  # the journal's marks know of it, also if nothing was read to get here


class Span(NamedTuple):
    """All of a partition from its cursor up to `end`."""

    partition: TopicPartition
    cursor: Cursor
    records: list[ConsumerRecord]
    end: int
    first: int  # past the cursor if the records there have expired

    def mark_journalled(self) -> None:
        self.cursor.offset, self.cursor.announced = self.end, True


class InputReader:
    def __init__(
        self,
        catalogue: Catalogue,
        fetch: Callable[[Mapping[TopicPartition, int], float], Awaitable[Fetched]],
        locate: Callable[[list[TopicPartition]], Awaitable[dict[TopicPartition, Cursor]]],
    ) -> None:
        self._catalogue, self._fetch, self._locate = catalogue, fetch, locate
        self.cursors: dict[TopicPartition, Cursor] = {}

    async def prepare(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, Cursor]:
        """The cursors of those that exist. A topic that was made again gets new ones."""
        ids = {tp: topic_id for tp in partitions if (topic_id := self._catalogue.id_of(tp.topic))}
        cursors = {tp: cursor for tp, cursor in self.cursors.items() if cursor.topic_id == ids.get(tp)}
        if missing := [tp for tp in ids if tp not in cursors]:
            cursors |= await self._locate(missing)
        self.cursors = cursors
        return cursors

    async def read(self, partitions: Iterable[TopicPartition], seconds: float) -> list[Span]:
        cursors = await self.prepare(partitions)
        fetched = await self._fetch({tp: cursor.offset for tp, cursor in cursors.items()}, seconds)
        reached = {tp: records[0].offset if records else end for tp, (records, end) in fetched.items()}
        # A first fetch may come back empty before it has noticed that its offset has expired.
        unsure = (tp for tp, cursor in cursors.items() if reached.get(tp) != cursor.offset or not cursor.announced)
        starts = await self._catalogue.starts(unsure)
        # With the same id before and after the fetch, the records cannot be another topic's.
        await self._catalogue.refresh()
        spans = []
        for tp, cursor in cursors.items():
            start = max(cursor.offset, starts.get(tp, 0))
            records, end = fetched.get(tp, ([], start))
            end = end if records else max(end, start)
            if cursor.topic_id == self._catalogue.id_of(tp.topic) and (end != cursor.offset or not cursor.announced):
                spans.append(Span(tp, cursor, records, end, min(start, records[0].offset) if records else start))
        return spans
