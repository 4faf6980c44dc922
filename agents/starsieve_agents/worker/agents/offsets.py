"""Where reading starts: the group's committed offsets, or else what `--from` meant at the first start."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError
from msgspec import Struct

from starsieve_agents.pipeline.journal import pack, unpack
from starsieve_agents.worker.agents.cursors import Cursor
from starsieve_agents.worker.compat.faust_internals import WorkerApp
from starsieve_agents.worker.compat.kafka_internals import committed_offsets
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.catalogue import Catalogue

REQUEST_SECONDS = 10
IN = " in "  # an offset is committed with a note: the id of its topic, this, and the id of the journal

log = logging.getLogger(__name__)


class FirstStart(Struct):
    topic_id: str
    offsets: dict[int, int]  # by partition


async def first_starts(settings: WorkerSettings, catalogue: Catalogue, redis: Any) -> dict[str, FirstStart]:
    """By topic. The first worker to meet a topic fixes its start for all. Profiles are always read in full."""
    key = f"{settings.topics.prefix}:starts"
    starts = {}
    for name in (*settings.topics.documents, settings.topics.feedback):
        offsets: dict[TopicPartition, int] = {}
        if settings.start == "latest":
            offsets = await catalogue.ends(catalogue.partitions(name))
        elif settings.start != "earliest":
            offsets = await catalogue.first_after(catalogue.partitions(name), settings.start)
        own = FirstStart(catalogue.topics[name].id, {tp.partition: offset for tp, offset in offsets.items()})
        with settings.redis.explained():
            if not redis.hexists(key, name):  # a Redis that is out of memory refuses even a write that does nothing
                redis.hsetnx(key, name, pack(own))
            starts[name] = unpack(redis.hget(key, name) or pack(own), FirstStart)
    return starts


class GroupOffsets:
    """They may trail the journal: readers skip what is journalled twice. They never lead it."""

    def __init__(self, app: WorkerApp, catalogue: Catalogue, starts: Mapping[str, FirstStart], journal: str) -> None:
        self._app, self._catalogue, self._starts, self._journal = app, catalogue, starts, journal

    async def locate(self, partitions: list[TopicPartition]) -> dict[TopicPartition, Cursor]:
        ids = {tp: self._catalogue.id_of(tp.topic) or "" for tp in partitions}
        async with asyncio.timeout(REQUEST_SECONDS):
            committed = await self._app.with_consumer(committed_offsets, partitions)
        cursors = {}
        for tp, topic_id in ids.items():
            first = self._starts.get(tp.topic)
            # Offsets that an operator has set carry no note.
            if tp in committed and committed[tp].metadata in (self._note(topic_id), ""):
                cursors[tp] = Cursor(topic_id, committed[tp].offset)
            elif first and first.topic_id == topic_id:
                cursors[tp] = Cursor(topic_id, first.offsets.get(tp.partition, 0))
            else:
                cursors[tp] = Cursor(topic_id, 0)
        return cursors

    async def commit(self, cursors: Mapping[TopicPartition, Cursor]) -> None:
        offsets = {tp: (cursor.offset, self._note(cursor.topic_id)) for tp, cursor in cursors.items()}
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                await self._app.with_consumer(AIOKafkaConsumer.commit, offsets)
        except (KafkaError, TimeoutError) as error:
            log.debug("The input offsets were not committed this time: %r", error)

    def _note(self, topic_id: str) -> str:
        return f"{topic_id}{IN}{self._journal}"
