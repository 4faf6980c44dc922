"""The journal on Kafka: one partition.

An entry that is too large for one record is written in pieces. The last piece lists the offsets of the others, and its
own offset is the entry's position. So writers may interleave or die half way, and a reader may start anywhere.
"""

import asyncio
from collections.abc import Sequence

import msgspec
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from starsieve_agents.pipeline.ports import Expired, Journalled, StateLost
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import DEFAULT_RECORD_BYTES, Catalogue
from starsieve_agents.worker.topics.sender import Sender

FETCH_BYTES = 4 * 2**20
PIECE = b"piece"  # the key of every piece but the last, whose key is the JSON list of their offsets


class KafkaJournal:
    def __init__(self, catalogue: Catalogue, topic: str) -> None:
        self._catalogue, self._partition, self.id = catalogue, TopicPartition(topic, 0), catalogue.topics[topic].id
        self._sender = Sender(catalogue, topic)
        self._consumer = clients.reader(
            catalogue.kafka, auto_offset_reset="none", max_partition_fetch_bytes=FETCH_BYTES
        )
        self._unread: list[Journalled] = []
        self._asked = self._next = -1  # the position of the last read, and that of the consumer

    async def close(self) -> None:
        await asyncio.gather(self._consumer.stop(), self._sender.close())

    @property
    def end(self) -> int:
        return 0 if self._next < 0 else self._consumer.highwater(self._partition) or 0

    async def append(self, entries: Sequence[bytes]) -> int:
        # One at a time: were a later entry to land without an earlier, its mark would hide the gap.
        position = 0
        for entry in entries:
            size = min(await self._sender.limit(), DEFAULT_RECORD_BYTES) * 15 // 16  # the rest is for the offsets
            *pieces, last = (entry[start : start + size] for start in range(0, len(entry), size))
            key = (
                msgspec.json.encode(await self._sender.send([(PIECE, piece, []) for piece in pieces]))
                if pieces
                else None
            )
            position = (await self._sender.send([(key, last, [])]))[0] + 1
        return position

    async def read(self, position: int, seconds: float) -> list[Journalled]:
        if self._catalogue.id_of(self._partition.topic) not in (self.id, None):
            raise StateLost(f"the journal {self._partition.topic} was deleted and made again")
        if self._next < 0:
            await self._consumer.start()
            self._consumer.assign([self._partition])
        if not self._asked <= position <= self._next:
            self._consumer.seek(self._partition, position)
            self._unread, self._next = [], position
        self._asked, self._unread = position, [entry for entry in self._unread if entry.position >= position]
        try:
            if not self._unread:
                self._unread = await self._fetch(seconds)
        except OffsetOutOfRangeError:
            self._asked = self._next + 1
            raise Expired from None
        return self._unread

    async def _fetch(self, seconds: float) -> list[Journalled]:
        records = (await self._consumer.getmany(timeout_ms=int(seconds * 1000))).get(self._partition, [])
        entries = [
            Journalled(record.offset, await self._joined(record) if record.key else record.value)
            for record in records
            if record.key != PIECE
        ]
        if records:
            self._next = records[-1].offset + 1
        if any(record.key for record in records):
            self._consumer.seek(self._partition, self._next)
        return entries

    async def _joined(self, last: ConsumerRecord) -> bytes:
        offsets, pieces = msgspec.json.decode(last.key, type=list[int]), list[bytes]()
        self._consumer.seek(self._partition, offsets[0])
        while len(pieces) < len(offsets):
            if (record := await self._consumer.getone()).offset in offsets:
                pieces.append(record.value)
        return b"".join([*pieces, last.value])
